#pragma once

#include <string>

#include "raycast/scene/mesh.h"

namespace nancast::test {

/// Which promise of the readers the mesh breaks, or "": every index is in range, every list has
/// the right length, and every face and value has a place.
std::string unsoundness_of(const Mesh& mesh);

}  // namespace nancast::test
