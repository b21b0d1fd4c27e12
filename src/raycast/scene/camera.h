#pragma once

#include <optional>
#include <string>
#include <vector>

#include "raycast/kernel/frame.h"
#include "raycast/scene/mesh.h"

namespace nancast {

/// A pinhole camera. Its up is never along its line of sight.
struct Camera {
    Vec3d eye{0, 0, 1};
    Vec3d target{0, 0, 0};
    Vec3d up{0, 1, 0};
    double fov = 40;  ///< Vertical, in degrees.
};

/// What the user said about the camera.
struct CameraRequest {
    std::optional<Vec3d> eye, target, up;
    std::optional<double> fov;
};

/// Fills in what is missing so that `bounds` is in view; `aspect` is width over height. Adds a
/// note if it has to pick another up.
Camera place_camera(const CameraRequest& request, const Box& bounds, double aspect,
                    std::vector<std::string>& notes);

CameraView camera_view(const Camera& camera, int image_height);

/// The bounds of the finite vertices that faces use, less any that stray far from the rest.
/// A mesh with none gets a box around the origin.
Box framing_bounds(const Mesh& mesh);

}  // namespace nancast
