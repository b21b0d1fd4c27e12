#include <nancast/kernel.h>
struct Mixed {
    double y;
    short n[2];
    float x;
    char c[3];
};
__noinline__ __device__ Mixed doubled(Mixed m) {
    m.x *= 2;
    return m;
}
__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene&) {
    Mixed partly;
    partly.x = s.uv.x, partly.n[1] = 1, partly.c[1] = 2;
    const Mixed copy = doubled(partly);
    const float never_written = copy.c[2];
    return {copy.x + copy.n[1], float(copy.c[1]), never_written};
}
