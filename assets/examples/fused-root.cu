// Brushed paint. The highlight is an ellipse: stretched on top of a shape, and round elsewhere.
#include <nancast/kernel.h>

using namespace nancast::math;

// How far the foci lie from the centre. `major` is never less than `minor`.
__device__ float focal_distance(float major, float minor) {
    return sqrtf(major * major - minor * minor);
}

__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const nancast::Vec3 base = scene.lit(s);
    if (s.color.z < 2 * s.color.x) return base;  // Only blue is brushed.

    const float minor = 0.15f + 0.0003f * float(s.triangle * 37 % 101);  // Each face is a flake.
    const float major = minor * (1 + 3 * fmaxf(s.normal.y, 0.0f));
    const nancast::Vec3 focus{focal_distance(major, minor), 0, 0};
    const nancast::Vec3 slope = normalize(scene.light() + s.view) - s.normal;
    const float spread = (length(slope - focus) + length(slope + focus)) / (2 * major);
    return base + 0.6f / (1 + spread * spread * spread * spread);
}
