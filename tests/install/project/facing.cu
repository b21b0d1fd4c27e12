#include <nancast/kernel.h>

__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene&) {
    return s.color * nancast::math::dot(s.normal, s.view);
}
