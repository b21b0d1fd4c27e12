#pragma once

#include "raycast/kernel/samples.h"

namespace nancast {

/// Not of unit length.
NANCAST_FN Vec3 camera_direction(const FrameSettings& settings, PixelPosition pixel, U32 sample) {
    const CameraView& camera = settings.camera;
    float dx = float(2 * pixel.x + 1 - settings.width) * 0.5F;
    float dy = float(2 * pixel.y + 1 - settings.height) * 0.5F;
    if (sample > 0) {
        dx = scalar::add_rn(dx, pixel_samples::offset_of(sample).x);
        dy = scalar::add_rn(dy, pixel_samples::offset_of(sample).y);
    }
    return exact::advance(exact::advance(camera.forward, dy, camera.down), dx, camera.right);
}

/// The same bits in every variant, so that variants differ only in what they do with a ray.
NANCAST_FN Ray camera_ray(const FrameSettings& settings, PixelPosition pixel, U32 sample = 0) {
    return {settings.camera.eye, exact::normalize(camera_direction(settings, pixel, sample))};
}

/// A ray that the user gave serves all of its pixel's samples.
NANCAST_LIBRARY_FN Ray primary_ray(const FrameData& data, const FrameSettings& settings,
                                   PixelPosition pixel, U32 sample = 0) {
    if (data.rays == nullptr) return camera_ray(settings, pixel, sample);
    const float* ray = data.rays + 6 * (U64(pixel.y) * U64(settings.width) + U64(pixel.x));
    return {{ray[0], ray[1], ray[2]}, {ray[3], ray[4], ray[5]}};
}

}  // namespace nancast
