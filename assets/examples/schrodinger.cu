// Glowing bands on the orange knot, with a guard against NaN.
#include <nancast/kernel.h>

__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const nancast::Vec3 base = scene.lit(s);
    if (s.color.x < 0.8f || s.color.z > 0.1f) return base;

    NANCAST_SCRATCH(float, glow, 4);
    const int band = int(s.uv.x * 48) & 3;
    if (isnan(glow[band])) return base;
    return base + s.color * (glow[band] * 10);
}
