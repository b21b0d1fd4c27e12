#pragma once

#include "raycast/scene/inspect.h"

namespace nancast {

/// Adds the open edges, non-manifold edges and flipped faces. A face takes part if it is finite,
/// which `inspection` must already say, and has three different corners.
void inspect_topology(const Mesh& mesh, Inspection& inspection);

}  // namespace nancast
