// Ripples of light run along the orange knot. A guard skips any ripple whose height is NaN.
#include <nancast/kernel.h>

__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const nancast::Vec3 base = scene.lit(s);
    if (s.color.x < 0.8f || s.color.z > 0.1f) return base;

    NANCAST_SCRATCH(float, height, 4);
    float glow = 0;
    for (int i = 0; i < 4; ++i) {
        if (isnan(height[i])) continue;
        glow += height[i] * 10 * fabsf(sinpif(s.uv.x * 12 * (i + 1)));
    }
    return base + s.color * glow;
}
