#pragma once

#include <cstdint>

namespace nancast {

/// After triangulation and instancing.
constexpr uint64_t max_triangles = 250'000'000;
constexpr uint64_t max_vertices = 3 * max_triangles;
constexpr uint64_t max_polygon_corners = 1'000'000;

/// Of glTF: how deep nodes nest, how deep the JSON nests, and how often primitives are placed.
constexpr int max_node_depth = 1024;
constexpr int max_json_depth = 128;
constexpr uint64_t max_instances = 16'000'000;

}  // namespace nancast
