#pragma once

#include <vector>

#include "kernel/vector.h"

namespace nancast {

/// The value of full brightness among colours whose file doesn't say: 255 if they are all whole
/// numbers and some exceed 1, else 1.
float guess_full_scale(const std::vector<Vec3>& colors);

/// From sRGB, as scanners and modellers write vertex colours. NaN and Inf stay.
void linearize_colors(std::vector<Vec3>& colors, float full_scale);

}  // namespace nancast
