// Meets the face's plane, then finds where. The scene is a cluster of nanoparticles, in metres.
#include <nancast/kernel.h>

using nancast::Vec3;
using namespace nancast::math;

__device__ bool intersect(const nancast::Ray& ray, const nancast::Triangle& tri,
                          nancast::Hit& hit) {
    const Vec3 side1 = tri.v1 - tri.v0, side2 = tri.v2 - tri.v0;
    const Vec3 area = cross(side1, side2);
    const Vec3 normal = normalize(area);

    const float slope = dot(ray.direction, normal);
    if (slope == 0) return false;
    hit.t = dot(tri.v0 - ray.origin, normal) / slope;

    const Vec3 point = ray.origin + hit.t * ray.direction - tri.v0;
    hit.u = dot(cross(point, side2), normal) / dot(area, normal);
    hit.v = dot(cross(side1, point), normal) / dot(area, normal);
    return !(hit.u < 0 || hit.v < 0 || hit.u + hit.v > 1);
}
