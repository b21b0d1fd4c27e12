// A satin sheen, which runs across the direction in which a surface bends.
#include <nancast/kernel.h>

using namespace nancast::math;

__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const nancast::Vec3 base = scene.lit(s);
    if (fabsf(s.color.x - s.color.z) < 0.1f) return base;  // Grey is matt.

    const nancast::Vec3 bend = cross(s.normal, s.geometric_normal);
    const nancast::Vec3 thread = normalize(bend);
    const float along = dot(thread, scene.light());
    return base + s.color * (0.5f * along * along);
}
