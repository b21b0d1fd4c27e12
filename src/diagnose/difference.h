// How two frames of one scene differ.
#pragma once

#include <cstdint>

#include "raycast/frame.h"

namespace nancast {

/// The same bits, or both NaN.
bool same_value(float a, float b);

/// Whether the colour, the hit or the NaN and Inf flags differ in any bit.
bool pixel_differs(const Frame& a, const Frame& b, size_t index);

uint64_t count_differing(const Frame& a, const Frame& b);

}  // namespace nancast
