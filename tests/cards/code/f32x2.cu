#include <nancast/kernel.h>
__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const float2 a = make_float2(s.color.x, 1 / scene.param(0)),
                 b = make_float2(s.uv.x, scene.param(1));
    const float2 p = __fmul2_rn(a, b);  // The second of the pair is Inf * 0.
    return {p.x, p.y, 0};
}
