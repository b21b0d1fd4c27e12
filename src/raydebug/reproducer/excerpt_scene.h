#pragma once

#include "diagnose/replay/replay.h"
#include "raycast/subject.h"

namespace nancast {

/// The fewest triangles found with which a replay ends as `replay` did, and meets the same trouble.
/// They keep their numbers.
Tree excerpt_scene(Device& device, const Job& job, const Replay& replay);

}  // namespace nancast
