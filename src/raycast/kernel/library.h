// The optimised bodies of the NANCAST_LIBRARY_FN functions, which take the place of a -G build's.
// Those would be most of its size, and twenty times as slow.
#pragma once

#include "raycast/kernel/scene.h"

/// Never run: it is only there to call each of them.
__global__ void nancast_library(nancast::FrameData data, nancast::FrameSettings settings) {
    nancast::render_pixel<nancast::ChosenBuiltIn>(data, settings, {});
}
