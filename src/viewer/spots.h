#pragma once

#include <span>
#include <vector>

#include "image/image.h"
#include "raycast/kernel/frame.h"

namespace nancast::viewer {

/// Bad pixels that lie close together.
struct Spot {
    PixelPosition first;  ///< The first of them, in reading order.
    Region bounds;
    size_t pixels;
};

/// In reading order. `indices` are those of the bad pixels, ascending.
std::vector<Spot> find_spots(std::span<const U32> indices, Size size);

/// The indices of the pixels that have any of `flags`.
std::vector<U32> flagged_pixels(std::span<const Pixel> pixels, U32 flags);

}  // namespace nancast::viewer
