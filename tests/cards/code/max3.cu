#include <nancast/kernel.h>
__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene&) {
    float m;  // The largest of three, which is 9.
    asm("max.f32 %0, %1, %2, %3;" : "=f"(m) : "f"(s.color.x), "f"(s.color.y), "f"(9.0f));
    return {m, m, sqrtf(8 - m)};
}
