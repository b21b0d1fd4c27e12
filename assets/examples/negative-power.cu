// A soft white stripe round each coloured ball.
#include <nancast/kernel.h>

__device__ float bell(float x, float centre, float width) {
    return expf(-powf((x - centre) / width, 2.0f));
}

__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    if (fabsf(s.color.x - s.color.z) < 0.1f) return scene.lit(s);  // Grey is plain.

    nancast::Surface painted = s;
    const float stripe = bell(s.uv.y, 0.55f, 0.08f);
    painted.color = s.color * (1 - stripe) + stripe;
    return scene.lit(painted);
}
