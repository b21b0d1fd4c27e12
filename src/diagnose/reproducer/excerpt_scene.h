#pragma once

#include "diagnose/replay/replay.h"

namespace nancast {

/// The fewest triangles found with which a replay ends as `replay` did, and meets the same trouble.
/// They keep their numbers.
Tree excerpt_scene(const Replay& replay);

}  // namespace nancast
