// A ball on a poster, drawn by parallel rays that start far away. Try explain --precision.
#include <nancast/kernel.h>

using nancast::Vec3;
using namespace nancast::math;

__device__ Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const Vec3 origin{s.position.x, s.position.y, 2000 + scene.param(0)}, direction{0, 0, -1};
    const float radius = 0.9F, b = dot(origin, direction);
    const float c = dot(origin, origin) - radius * radius;
    const float discriminant = b * b - c;
    if (discriminant < 0) return s.color * 0.2F;
    return Vec3{0.9, 0.5, 0.1} * (sqrtf(discriminant) / radius);
}
