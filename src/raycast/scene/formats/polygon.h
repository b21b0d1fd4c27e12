#pragma once

#include <span>
#include <vector>

#include "raycast/kernel/attribute.h"

namespace nancast {

/// True if the fan about the first point triangulates the polygon correctly, or if nothing would.
bool fan_covers(std::span<const Vec3d> polygon);

/// Cuts off ears: n - 2 triangles of indices into `polygon`, wound as it is. The outline may
/// touch itself, as around a hole. Empty if the work would take more than a few seconds.
std::vector<Corners> cut_polygon(std::span<const Vec3d> polygon);

}  // namespace nancast
