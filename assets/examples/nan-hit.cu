// A ray-triangle test that rejects each way of missing, and accepts what is left.
#include <nancast/kernel.h>

using namespace nancast;
using namespace nancast::math;

__device__ bool intersect(const Ray& ray, const Triangle& tri, Hit& hit) {
    const Vec3 ab = tri.v1 - tri.v0;
    const Vec3 ac = tri.v2 - tri.v0;
    const Vec3 normal = cross(ab, ac);
    const Vec3 to_corner = tri.v0 - ray.origin;
    const Vec3 moment = cross(to_corner, ray.direction);
    const float facing = dot(ray.direction, normal);

    const float u = dot(moment, ac) / facing;
    const float v = -dot(moment, ab) / facing;
    const float t = dot(to_corner, normal) / facing;
    if (u < 0 || v < 0 || u + v > 1) return false;
    if (t < ray.t_min || t > ray.t_max) return false;
    hit = {t, u, v};
    return true;
}
