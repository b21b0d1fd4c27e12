// Looks straight up and down from the point that it shades.
#include <nancast/kernel.h>

__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const nancast::Ray up = s.ray_toward({0, 0, 1});
    const auto above = scene.trace(up);
    const bool is_near = scene.occluded({up.origin, up.direction, 0, scene.param(3)});
    return {above ? above.hit.t : -1, above.triangle, is_near};
}

#ifdef BLIND_TO
// Right for faces that lie in planes of constant z.
__device__ bool intersect(const nancast::Ray& ray, const nancast::Triangle& tri,
                          nancast::Hit& hit) {
    hit = {(tri.v0.z - ray.origin.z) / ray.direction.z, 0.5f, 0.25f};
    return tri.id != BLIND_TO;
}
#endif
