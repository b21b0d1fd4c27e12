// One fault in each row. The inputs arrive at run time, so that nothing is folded.
#include <nancast/kernel.h>

using nancast::Vec3;
using namespace nancast::math;

__device__ Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const auto twice = [&](int i) { return Vec3{scene.param(i), scene.param(i + 1), 0}; };
    switch (s.pixel.y) {
        case 0: {
            const float step = float(s.pixel.x + 1);
            const float a = __fmul_rn(step, scene.param(0)), b = scene.param(1);
            const float c = __fmul_rn(step, scene.param(2)), d = scene.param(3);
            return {sqrtf(a * b - c * d), 0, 0};
        }
        case 1: {
            const Vec3 area = cross(twice(4), twice(6));
            return {area.z, normalize(area).z, 0};
        }
        case 2:
            return {powf(scene.param(8), scene.param(9)), 0, 0};
        case 3: {
            const Vec3 v{scene.param(10), scene.param(11), scene.param(12)};
            const Vec3 unit = v * (1 / sqrtf(v.x * v.x + v.y * v.y + v.z * v.z));
            const float cosine = unit.x * unit.x + unit.y * unit.y + unit.z * unit.z;
            return {cosine, acosf(cosine), 0};
        }
        default:
            return normalize(cross(Vec3{scene.param(13), scene.param(15), 0},
                                   Vec3{scene.param(15), scene.param(14), 0}));
    }
}
