#pragma once

#include <cstdint>

namespace nancast {

/// After triangulation and instancing.
constexpr uint64_t max_triangles = 250'000'000;
constexpr uint64_t max_vertices = 3 * max_triangles;
constexpr uint64_t max_polygon_corners = 1'000'000;

/// Of glTF: how deep nodes nest, and how many nodes and placed primitives a scene has in all.
constexpr int max_node_depth = 1024;
constexpr uint64_t max_instances = 16'000'000;

/// Elements of a glTF accessor that has no data behind it, and so stands for zeros.
constexpr uint64_t max_implied_elements = 4'000'000;

}  // namespace nancast
