// Wear: paint pales where the smooth normal leans away from the face.
#include <nancast/kernel.h>

using namespace nancast::math;

__device__ float angle_between(nancast::Vec3 a, nancast::Vec3 b) {
    const float cosine = dot(normalize(a), normalize(b));
    return acosf(cosine);
}

__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const float wear = angle_between(s.normal, s.geometric_normal);
    return scene.lit(s) + 0.5f * wear;
}
