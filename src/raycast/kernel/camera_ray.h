#pragma once

#include "raycast/kernel/exact.h"
#include "raycast/kernel/frame.h"

namespace nancast {

/// The same bits in every variant, so that variants differ only in what they do with a ray.
NANCAST_FN Ray camera_ray(const FrameSettings& settings, PixelPosition pixel) {
    const CameraView& camera = settings.camera;
    const float dx = float(2 * pixel.x + 1 - settings.width) * 0.5F;
    const float dy = float(2 * pixel.y + 1 - settings.height) * 0.5F;
    const Vec3 row = exact::advance(camera.forward, dy, camera.down);
    return {camera.eye, exact::normalize(exact::advance(row, dx, camera.right))};
}

NANCAST_FN Ray primary_ray(const FrameData& data, const FrameSettings& settings,
                           PixelPosition pixel) {
    if (data.rays == nullptr) return camera_ray(settings, pixel);
    const float* ray = data.rays + 6 * (U64(pixel.y) * U64(settings.width) + U64(pixel.x));
    return {{ray[0], ray[1], ray[2]}, {ray[3], ray[4], ray[5]}};
}

}  // namespace nancast
