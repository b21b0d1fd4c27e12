// What counts as a difference between two frames of one size.
#pragma once

#include "diagnose/compare.h"

namespace nancast {

/// `has_neighbours` is false for the user's own rays, where adjacent pixels may be unrelated.
Changes measure_changes(const Frame& baseline, const Frame& frame, bool has_neighbours);

/// Rounding alone tips the odd shadow or ao ray, so a very few moved pixels don't count.
bool is_more_than_rounding(const Changes& changes, const PixelCounts& baseline);

enum class Geometry { right, hole, wrong_triangle };

Geometry judge_hit(PixelHit reference, PixelHit hit);

GeometryErrors measure_geometry(const Frame& reference, const Frame& frame);

Frame cropped(const Frame& frame, const Region& part);

}  // namespace nancast
