// How the mouse moves the camera, and where a point lands in the picture.
#pragma once

#include <array>
#include <optional>

#include "image/image.h"
#include "raycast/scene/camera.h"

namespace nancast::viewer {

/// Turns about the target as on a turntable, in radians, and stops short of the poles.
Camera orbit(Camera camera, double right, double down);

/// Drags the target's plane, by fractions of the picture's height.
Camera pan(Camera camera, double right, double down);

/// Multiplies the distance to the target, within what floats can still resolve.
Camera dolly(Camera camera, double factor);

/// Keeps the direction of view, and brings the whole sphere about `centre` into it.
Camera frame_sphere(Camera camera, Vec3d centre, double radius, double aspect);

/// The point at `distance` along a pixel's ray.
Vec3d point_at(const Camera& camera, Size size, PixelPosition pixel, double distance);

/// In pixels from the picture's top left corner.
struct PicturePoint {
    double x, y;
};

/// The part of a segment that lies in the picture, if any does.
std::optional<std::array<PicturePoint, 2>> project_segment(const Camera& camera, Size size,
                                                           Vec3d from, Vec3d to);

}  // namespace nancast::viewer
