#include "raycast/job.h"

#include <algorithm>
#include <cfloat>

namespace nancast {
namespace {

float clamped_float(double value) {
    return static_cast<float>(std::min<double>(value, FLT_MAX));
}

/// Above the eye and to its left, so that it follows the camera round a mesh.
Vec3 key_light(const Camera& camera) {
    const Vec3d up = math::normalize(camera.up);
    const Vec3d right = math::normalize(math::cross(camera.target - camera.eye, up));
    return Vec3(math::normalize(0.75 * up - 0.5 * right + 0.55 * math::cross(right, up)));
}

}  // namespace

FrameSettings frame_settings(const Job& job) {
    FrameSettings settings{};
    settings.width = job.size.width;
    settings.height = job.size.height;
    settings.camera = camera_view(job.camera, job.size.height);
    settings.light = key_light(job.camera);
    settings.sky = Vec3(math::normalize(job.camera.up));

    const Vec3d low(job.model->bounds().min), high(job.model->bounds().max);
    const Vec3d eye = job.rays ? Vec3d(job.rays->pixels[0].origin) : job.camera.eye;
    const double diagonal = math::length(high - low);
    const double nearest = math::length(eye - vector::greater(low, vector::lesser(eye, high)));
    const double furthest = math::length(vector::greater(eye - low, high - eye));
    settings.diagonal = clamped_float(diagonal);
    const bool has_range = clamped_float(nearest) < clamped_float(furthest);
    settings.near_depth = has_range ? clamped_float(nearest) : 0;
    settings.far_depth = has_range ? clamped_float(furthest) : 1;

    settings.show = job.show;
    settings.ao_rays = job.ao;
    settings.samples = job.samples;
    std::ranges::copy(job.params, settings.params);
    return settings;
}

FrameData host_frame_data(const Job& job) {
    FrameData data{};
    data.tree = job.model->host_tree().view();
    data.mesh = job.model->host_view();
    data.rays = job.rays ? reinterpret_cast<const float*>(job.rays->pixels.data()) : nullptr;
    data.region = job.region();
    return data;
}

}  // namespace nancast
