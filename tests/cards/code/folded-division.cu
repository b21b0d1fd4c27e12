#include <nancast/kernel.h>

__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const int x = s.pixel.x;
    const float ratio = 2 / float(x >= 5 && x < 9 ? x / 16 : x + 1);
    return {ratio, 0, 0};
}
