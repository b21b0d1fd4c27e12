// Moller-Trumbore on plain arrays, with the triangle flattened along the ray.
#include <nancast/kernel.h>

__device__ void sub(float out[3], const float a[3], const float b[3]) {
    for (int i = 0; i < 3; ++i) out[i] = a[i] - b[i];
}

__device__ void cross(float out[3], const float a[3], const float b[3]) {
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[1] = a[2] * b[0] - a[0] * b[2];
}

__device__ float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// Slides a corner along the ray to z = 0, where the ray is the z axis. Returns how far it went.
__device__ float flatten(float out[3], nancast::Vec3 corner, const nancast::Ray& ray) {
    const nancast::Vec3 p = corner - ray.origin, d = ray.direction;
    const float x = fabsf(d.x), y = fabsf(d.y), z = fabsf(d.z);
    const int axis = x > y && x > z ? 0 : y > z ? 1 : 2;
    const float depth = p[axis] / d[axis];
    out[0] = axis == 0 ? p.z - depth * d.z : p.x - depth * d.x;
    out[1] = axis == 1 ? p.z - depth * d.z : p.y - depth * d.y;
    out[2] = 0;
    return depth;
}

__device__ bool intersect(const nancast::Ray& ray, const nancast::Triangle& tri,
                          nancast::Hit& hit) {
    const float direction[3] = {0, 0, -1};
    float v0[3], v1[3], v2[3], edge1[3], edge2[3];
    const float t0 = flatten(v0, tri.v0, ray);
    const float t1 = flatten(v1, tri.v1, ray);
    const float t2 = flatten(v2, tri.v2, ray);
    sub(edge1, v1, v0);
    sub(edge2, v2, v0);

    NANCAST_SCRATCH(float, h, 3);
    cross(h, direction, edge2);
    const float det = dot(edge1, h);
    if (det == 0) return false;
    hit.u = -dot(v0, h) / det;
    if (hit.u < 0 || hit.u > 1) return false;

    cross(h, direction, edge1);
    hit.v = dot(v0, h) / det;
    if (hit.v < 0 || hit.u + hit.v > 1) return false;
    hit.t = t0 + hit.u * (t1 - t0) + hit.v * (t2 - t0);
    return true;
}
