#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "raycast/scene/mesh.h"

namespace nancast {

/// The gravest first.
enum class ProblemKind : uint8_t {
    non_finite_vertex,
    zero_area,
    zero_normal,
    non_finite_normal,
    non_finite_color,
    non_finite_uv,
    flipped_face,
    non_manifold_edge,
    open_edge,
};
constexpr size_t problem_kind_count = 9;

/// As in JSON: "zero-area".
std::string_view name_of(ProblemKind kind);

/// Bit k stands for ProblemKind k.
using ProblemMask = uint16_t;

constexpr ProblemMask mask_of(ProblemKind kind) {
    return static_cast<ProblemMask>(1U << static_cast<unsigned>(kind));
}

struct Inspection {
    /// Of the finite vertices that faces use, or of all finite points if there are no faces.
    /// Relative to `Mesh::origin`.
    Box bounds = Box::empty();
    std::vector<ProblemMask> face_problems;  ///< One for each face.

    /// For each kind, how many vertices, normals, colours, uvs, edges or faces have it. Values
    /// that no face uses count too.
    std::array<size_t, problem_kind_count> counts{};

    size_t& count(ProblemKind kind) { return counts[static_cast<size_t>(kind)]; }
    size_t count(ProblemKind kind) const { return counts[static_cast<size_t>(kind)]; }
};

/// Everything that `info` lists. Edges are those of the mesh with equal positions welded.
Inspection inspect(const Mesh& mesh);

/// The part of `inspect` that finds open edges, non-manifold edges and flipped faces. A face takes
/// part if it is finite, which `inspection` must already say, and has three different corners.
void inspect_topology(const Mesh& mesh, Inspection& inspection);

/// The place of the vertex, normal, colour or uv that gives a face its problem; for the other
/// kinds, that of the face itself.
Place place_of_cause(const Mesh& mesh, size_t face, ProblemKind kind);

/// The faces that can't be drawn, in order. Cheap enough for every render.
std::vector<uint32_t> non_finite_faces(const Mesh& mesh);

}  // namespace nancast
