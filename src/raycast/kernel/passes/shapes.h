// Threads in a block, for the passes and for their launcher.
#pragma once

#include "raycast/kernel/platform.h"

namespace nancast {

constexpr U32 primary_threads = 64;     ///< In `tiled` order: two tiles.
constexpr U32 occlusion_threads = 256;  ///< In `morton` order: one cell.

}  // namespace nancast
