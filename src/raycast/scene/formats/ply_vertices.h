#pragma once

#include "raycast/scene/formats/ply_body.h"

namespace nancast {

/// The properties that hold a vector's components; empty unless the element has them all.
using PlyColumns = std::vector<size_t>;

PlyColumns find_ply_color(const PlyElement& element);

/// Makes linear the colours that were read from `columns` of the element.
void linearize_ply_colors(std::vector<Vec3>& colors, const PlyElement& element,
                          const PlyColumns& columns);

/// Fills the positions, and the normals, colours and uvs that the element has.
void read_ply_vertices(const PlyElement& element, PlyBody& body, MeshDraft& draft);

/// Whether `read_ply_vertices` fills the uvs.
bool has_ply_vertex_uvs(const PlyElement& element);

}  // namespace nancast
