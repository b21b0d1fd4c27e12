// The session's files and camera, and the requests that stand for them.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/same_float.h"
#include "viewer/scene/orbit.h"
#include "viewer/scene/scene_session.h"

namespace nancast::viewer {
namespace {

Camera shifted(Camera camera, Vec3d offset) {
    camera.eye += offset;
    camera.target += offset;
    return camera;
}

/// The built-in scenes are composed for 4:3, and a narrower picture must not cut off their sides.
double uncropped_fov(double fov, Size size) {
    constexpr double half_radians = std::numbers::pi / 360;
    const double shortfall = std::max(1.0, 4.0 * size.height / (3.0 * size.width));
    return std::round(std::atan(std::tan(fov * half_radians) * shortfall) / half_radians);
}

}  // namespace

void SceneSession::take_scene(const Setup& setup, bool is_new_scene) {
    scene_ = setup;
    switch_search.cancel();
    if (searched_.job.kernel != setup.job.kernel || searched_.job.model != setup.job.model)
        switch_effects.reset();
    // Old results would keep each earlier version of a large mesh in memory.
    std::erase_if(results, [&](const VariantResult& result) {
        return result.shot.job.model != setup.job.model;
    });
    if (!is_new_scene) return;
    reset_camera();
    controls.params = setup.job.params;
    controls.ao = setup.job.ao;
    controls.samples = setup.job.samples;
    controls.zoom = {};
    results.clear();
    setups_ = {};
    if (selected_shot()) deselect();
}

void SceneSession::open(Request request, bool is_new_scene) {
    request.device =
        gpu_fault.empty() || device_ == DeviceKind::cpu ? device_ : DeviceKind::emulator;
    request.size = request.rays.empty() ? std::optional(picture_size()) : std::nullopt;
    loader.open(std::move(request), is_new_scene);
}

void SceneSession::open_file(const Path& file) {
    const std::string extension = extension_of(file);
    if (extension == ".cu" || extension == ".cuh") return change(&Request::kernel, file);
    if (extension == ".npy") return change(&Request::rays, file);
    if (is_image_file(file))
        fail("{} is an image; `nancast view` with its name shows it", file.filename().string());
    open_mesh(file);
}

void SceneSession::open_mesh(const Path& file) {
    Request request = loader.wanted();
    request.mesh = file;
    request.example.clear();
    request.rays.clear();
    request.camera = {};
    request.ao = controls.ao;
    request.samples = controls.samples;
    for (int i = 0; i < param_count; ++i) request.params[i] = controls.params[size_t(i)];
    open(std::move(request), true);
}

void SceneSession::open_example(const std::string& name) {
    Request request;
    request.example = name;
    request.arch = loader.wanted().arch;
    request.timeout = loader.wanted().timeout;
    open(std::move(request), true);
}

void SceneSession::use_device(std::optional<DeviceKind> kind) {
    device_ = kind;
    open(loader.wanted(), false);
}

Camera SceneSession::camera_for(const Model& model) const {
    return shifted(camera_, -model.mesh().origin);
}

void SceneSession::reset_camera() {
    Camera first = scene_->job.camera;
    const Request& request = scene_->request;
    if (request.mesh.empty() && !request.camera.fov && !request.camera.eye && !controls.size)
        first.fov = uncropped_fov(first.fov, picture_size());
    set_camera(first);
}

void SceneSession::set_camera(const Camera& camera) {
    camera_ = shifted(camera, scene_->job.model->mesh().origin);
}

void SceneSession::frame_mesh() {
    const Box& bounds = scene_->job.model->bounds();
    const double radius = math::length(Vec3d(bounds.max) - Vec3d(bounds.min)) / 2;
    const Size size = picture_size();
    set_camera(
        frame_sphere(camera(), Vec3d(bounds.center()), radius, double(size.width) / size.height));
}

Size SceneSession::picture_size() const {
    if (controls.size) return *controls.size;
    for (int pixel = controls.pixel_size;; ++pixel) {
        // Sizes are even, so that rays lie the same way about the picture's centre in any window.
        const auto fitted = [&](int room) { return std::max(2, room / pixel / 2 * 2); };
        const Size size{fitted(viewport.width), fitted(viewport.height)};
        if (size.area() <= Texture::most_texels()) return size;
    }
}

Request SceneSession::request_for(const Shot& shot) const {
    const Job& job = shot.job;
    Request request = shot.setup->request;
    request.device = device_;
    request.size.reset();
    request.camera = {};
    if (!job.rays) {
        // Only the camera that the session holds is sure to give the job's back, bit for bit.
        Job current = job;
        current.camera = camera_for(*job.model);
        const Camera camera =
            same_rays(current, job) ? camera_ : shifted(job.camera, job.model->mesh().origin);
        request.size = job.size;
        request.camera = {camera.eye, camera.target, camera.up, camera.fov};
    }
    request.params.clear();
    for (int i = 0; i < param_count; ++i) {
        const float value = job.params[size_t(i)];
        if (!same_bits(value, 0)) request.params[i] = value;
    }
    request.show = job.show;
    request.ao = job.ao > 0 ? std::optional(job.ao) : std::nullopt;
    request.samples = job.samples > 1 ? std::optional(job.samples) : std::nullopt;
    request.highlight = controls.highlight;
    return request;
}

Request SceneSession::request_to_resume() const {
    const Shot& shot = canvas.attempt(0);
    Request request = shot ? request_for(shot) : loader.wanted();
    request.kernel = loader.wanted().kernel;
    request.variant = controls.variant;
    request.size = controls.size;
    request.samples = controls.samples;
    request.device = device_;
    return request;
}

}  // namespace nancast::viewer
