#pragma once

#include <vector>

#include "raycast/scene/mesh.h"

namespace nancast {

/// Sets `mesh.positions` and `mesh.origin`. The origin stays zero unless rounding would move
/// vertices by more than 2^-18 of the mesh's size, stray vertices aside.
void round_positions(const std::vector<Vec3d>& precise, Mesh& mesh);

}  // namespace nancast
