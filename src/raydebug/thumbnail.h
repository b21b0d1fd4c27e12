#pragma once

#include "raycast/picture.h"

namespace nancast {

constexpr Rgb8 hole_color{255, 230, 0};
constexpr Rgb8 wrong_triangle_color{255, 40, 0};

/// A few hundred pixels wide, whatever the frame's size. One marked pixel still shows.
Image<Rgb8> thumbnail(const Frame& frame, const Frame& reference, const Look& look);

}  // namespace nancast
