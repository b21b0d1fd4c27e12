// The user's kernel of the benchmark. The first scene.param(0) pixels of a 1920-wide image are NaN.
#include <nancast/kernel.h>

using namespace nancast;
using namespace nancast::math;

__device__ float highlight(Vec3 normal, Vec3 light, Vec3 view) {
    return powf(fmaxf(dot(normal, normalize(light + view)), 0.0f), 40.0f);
}

__device__ Vec3 shade(const Surface& s, const Scene& scene) {
    const Vec3 light = normalize(Vec3{0.4f, 0.8f, 0.5f});
    const Ray shadow{s.position + s.geometric_normal * (1e-4f * s.hit.t), light};
    const float sun = scene.occluded(shadow) ? 0.0f : fmaxf(dot(s.normal, light), 0.0f);
    const float rim = powf(1.0f - fminf(fabsf(dot(s.normal, s.view)), 1.0f), 5.0f);
    const float index = s.pixel.y * 1920 + s.pixel.x;
    const float fade = 1.0f - 1e-4f * sqrtf(index - scene.param(0));
    return (s.color * (0.15f + sun) + sun * highlight(s.normal, light, s.view) + 0.2f * rim) * fade;
}
