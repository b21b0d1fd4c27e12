// A red lamp to the right.
#include <nancast/kernel.h>

__device__ float brightness(float facing) {
    if (facing > 0) return 2 * facing;
}

__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const nancast::Vec3 lamp{0.4f, 0.15f, 0.1f};
    return scene.lit(s) + lamp * brightness(s.normal.x);
}
