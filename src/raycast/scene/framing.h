#pragma once

#include "raycast/scene/mesh.h"

namespace nancast {

/// The bounds of the finite vertices that faces use, less any that stray far from the rest.
/// A mesh with none gets a box around the origin.
Box framing_bounds(const Mesh& mesh);

}  // namespace nancast
