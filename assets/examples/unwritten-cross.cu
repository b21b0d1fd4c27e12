// Moller-Trumbore on plain arrays.
#include <nancast/kernel.h>

__device__ void sub(float out[3], const float a[3], const float b[3]) {
    for (int i = 0; i < 3; ++i) out[i] = a[i] - b[i];
}

__device__ void cross(float out[3], const float a[3], const float b[3]) {
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[1] = a[0] * b[1] - a[1] * b[0];
}

__device__ float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

__device__ bool intersect(const nancast::Ray& ray, const nancast::Triangle& tri,
                          nancast::Hit& hit) {
    const float origin[3] = {ray.origin.x, ray.origin.y, ray.origin.z};
    const float direction[3] = {ray.direction.x, ray.direction.y, ray.direction.z};
    const float v0[3] = {tri.v0.x, tri.v0.y, tri.v0.z};
    const float v1[3] = {tri.v1.x, tri.v1.y, tri.v1.z};
    const float v2[3] = {tri.v2.x, tri.v2.y, tri.v2.z};

    float edge1[3], edge2[3], s[3];
    sub(edge1, v1, v0);
    sub(edge2, v2, v0);
    sub(s, origin, v0);

    NANCAST_SCRATCH(float, h, 3);
    cross(h, direction, edge2);
    const float det = dot(edge1, h);
    if (fabsf(det) < 1e-12f) return false;
    hit.u = dot(s, h) / det;
    if (hit.u < 0 || hit.u > 1) return false;

    NANCAST_SCRATCH(float, q, 3);
    cross(q, s, edge1);
    hit.v = dot(direction, q) / det;
    if (hit.v < 0 || hit.u + hit.v > 1) return false;
    hit.t = dot(edge2, q) / det;
    return !(hit.t < 1e-4f);
}
