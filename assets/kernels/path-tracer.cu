// A path tracer for any mesh: matte faces under a clear coat, lit by a sky and a soft sun.
// Run it with --samples 1024.
#include <nancast/kernel.h>

using nancast::Ray;
using nancast::Vec3;
using namespace nancast::math;

constexpr int most_bounces = 5;
constexpr float sun_radius = 0.08F;

/// Draws two of the sample's random numbers.
__device__ Vec3 on_sphere(const nancast::Scene& scene, int& drawn) {
    const float z = 1 - 2 * scene.random(drawn++), angle = 6.2831853F * scene.random(drawn++);
    const float radius = sqrtf(fmaxf(1 - z * z, 0.0F));
    return {radius * cosf(angle), radius * sinf(angle), z};
}

__device__ Vec3 sky(Vec3 direction) {
    const float height = sqrtf(fmaxf(direction.y, 0.0F));
    return Vec3{0.62, 0.55, 0.52} * (1 - height) + Vec3{0.1, 0.22, 0.55} * height;
}

__device__ Vec3 shade_ray(const Ray& camera_ray, const nancast::Scene& scene) {
    Ray ray = camera_ray;
    Vec3 light{0, 0, 0}, weight{1, 1, 1};
    int drawn = 0;
    for (int bounce = 0; bounce < most_bounces; ++bounce) {
        const nancast::TracedSurface s = scene.trace(ray);
        if (!s) return light + weight * sky(ray.direction);

        const float facing = fmaxf(dot(s.normal, s.view), 0.0F), grazing = fmaxf(1 - facing, 0.0F);
        if (scene.random(drawn++) < 0.05F + 0.95F * powf(grazing, 5)) {
            ray = s.ray_toward(2 * facing * s.normal - s.view);
            continue;
        }
        weight *= s.color;
        const Vec3 to_sun = normalize(scene.light() + sun_radius * on_sphere(scene, drawn));
        if (dot(s.normal, to_sun) > 0 && !scene.occluded(s.ray_toward(to_sun)))
            light += weight * Vec3{1.1, 0.9, 0.65} * dot(s.normal, to_sun);
        ray = s.ray_toward(normalize(s.normal + 0.999F * on_sphere(scene, drawn)));
    }
    return light;
}
