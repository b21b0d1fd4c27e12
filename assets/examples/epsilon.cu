// A ray-triangle test by Cramer's rule. The scene is a model 2 cm across, in metres.
#include <nancast/kernel.h>

using nancast::Vec3;

__device__ float determinant(Vec3 a, Vec3 b, Vec3 c) {
    return nancast::math::dot(a, nancast::math::cross(b, c));
}

__device__ bool intersect(const nancast::Ray& ray, const nancast::Triangle& tri,
                          nancast::Hit& hit) {
    const Vec3 back = -ray.direction, offset = ray.origin - tri.v0;
    const Vec3 first = tri.v1 - tri.v0, second = tri.v2 - tri.v0;
    const float det = determinant(back, first, second);
    if (fabsf(det) < 1e-6f) return false;  // The ray is parallel to the face.

    hit.t = determinant(offset, first, second) / det;
    hit.u = determinant(back, offset, second) / det;
    hit.v = determinant(back, first, offset) / det;
    return hit.u >= 0 && hit.v >= 0 && hit.u + hit.v <= 1;
}
