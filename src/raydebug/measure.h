// What counts as a difference between two frames of one size, and a small picture that shows it.
#pragma once

#include "diagnose/compare.h"
#include "raycast/frame.h"
#include "raycast/picture.h"

namespace nancast {

/// `has_neighbours` is false for the user's own rays, where adjacent pixels may be unrelated.
Changes measure_changes(const Frame& baseline, const Frame& frame, bool has_neighbours);

/// Pixels that are not as the built-in watertight test has them in `reference`.
struct GeometryErrors {
    uint64_t holes = 0;
    uint64_t wrong_triangles = 0;  ///< Another face at another distance, or one where none is.
};

enum class Geometry { right, hole, wrong_triangle };

Geometry judge_hit(PixelHit reference, PixelHit hit);

GeometryErrors measure_geometry(const Frame& reference, const Frame& frame);

Frame cropped(const Frame& frame, const Region& part);

constexpr Rgb8 hole_color{255, 230, 0};
constexpr Rgb8 wrong_triangle_color{255, 40, 0};

/// A few hundred pixels wide, whatever the frame's size. One marked pixel still shows.
Image<Rgb8> thumbnail(const Frame& frame, const Frame& reference, const Look& look);

}  // namespace nancast
