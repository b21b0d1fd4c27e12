// Hard shadows from the key light. Try explain --precision.
#include <nancast/kernel.h>

using nancast::Vec3;
using namespace nancast::math;

__device__ Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const Vec3 ambient = 0.15F * s.color;
    if (dot(s.geometric_normal, scene.light()) <= 0) return ambient;
    const nancast::Ray to_light{s.position, scene.light()};
    if (scene.occluded(to_light)) return ambient;
    return ambient + s.color * fmaxf(dot(s.normal, scene.light()), 0.0F);
}
