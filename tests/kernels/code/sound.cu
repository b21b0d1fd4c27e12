// A correct kernel that every switch has something to change in.
#include <nancast/kernel.h>

__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    NANCAST_SCRATCH(float, levels, 5);
    for (int i = 0; i < 5; ++i) levels[i] = scene.param(i) + s.hit.u * float(s.pixel.x + i);
    float level = 0;
    for (int i = 0; i < 5; ++i) level += sqrtf(levels[i] + 1) / (1 + levels[4 - i]);
    const nancast::Real facing = nancast::math::dot(s.normal, s.view);
    return s.color * level + float(facing * facing + facing) * EXTRA;
}
