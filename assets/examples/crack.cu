// Moller-Trumbore, as the textbooks have it.
#include <nancast/kernel.h>

using nancast::Vec3;
using namespace nancast::math;

__device__ bool intersect(const nancast::Ray& ray, const nancast::Triangle& tri,
                          nancast::Hit& hit) {
    const Vec3 e1 = tri.v1 - tri.v0, e2 = tri.v2 - tri.v0, from_corner = ray.origin - tri.v0;
    const Vec3 p = cross(ray.direction, e2), q = cross(from_corner, e1);
    const float det = dot(e1, p);
    if (det == 0) return false;
    hit = {dot(e2, q) / det, dot(from_corner, p) / det, dot(ray.direction, q) / det};
    return hit.u >= 0 && hit.v >= 0 && hit.u + hit.v <= 1;
}
