#include "raycast/request/workspace.h"

#include <algorithm>

#include "base/activity.h"
#include "base/error.h"
#include "base/text.h"
#include "compile/line_ends.h"
#include "cuda/card.h"
#include "raycast/request/examples.h"
#include "raycast/scene/read.h"
#include "raycast/scene/shapes.h"

namespace nancast {
namespace {

std::string stamp_of_files(const std::vector<Path>& files) {
    std::string stamp;
    for (const Path& file : files) {
        std::error_code missing;
        stamp +=
            fmt::format("{} {};", std::filesystem::file_size(file, missing),
                        std::filesystem::last_write_time(file, missing).time_since_epoch().count());
    }
    return stamp;
}

Mesh requested_mesh(const Request& request) {
    if (request.mesh.empty())
        return request.example.empty() ? demo_mesh() : example_mesh(request.example);
    Mesh mesh =
        read_mesh(request.mesh, {request.skip_bad, request.allow_outside, request.textures});
    require_faces(mesh);
    return mesh;
}

std::shared_ptr<const UserKernel> requested_kernel(const Request& request) {
    std::optional<UserKernel> kernel;
    if (!request.kernel.empty()) {
        kernel.emplace();
        kernel->name = request.kernel.string();
        kernel->text = with_line_feeds(read_text(request.kernel));
    } else if (!request.example.empty()) {
        kernel = example_kernel(request.example);
    }
    if (!kernel) return nullptr;
    kernel->compiler = request.compiler;
    kernel->include_folders = request.include_folders;
    kernel->defines.insert(kernel->defines.end(), request.defines.begin(), request.defines.end());
    return std::make_shared<const UserKernel>(std::move(*kernel));
}

void read_requested_rays(const Request& request, Job& job) {
    job.rays = std::make_shared<const RayImage>(read_rays(request.rays, job.model->mesh().origin));
    job.size = job.rays->size;
    if (request.size && *request.size != job.size) {
        job.notes.push_back(
            fmt::format("the size is that of the rays, {}x{}", job.size.width, job.size.height));
    }
    const auto broken = std::ranges::count_if(job.rays->pixels, [](const StoredRay& ray) {
        return !is_traceable({ray.origin, ray.direction});
    });
    if (broken > 0) {
        job.notes.push_back(
            fmt::format("{}: {} with a NaN, an Inf or no direction will hit nothing",
                        request.rays.string(), counted(static_cast<uint64_t>(broken), "ray")));
    }
}

Camera requested_camera(const Request& request, Job& job) {
    CameraRequest camera = request.camera;
    if (request.mesh.empty() && request.example.empty() && !camera.eye && !camera.target &&
        !camera.up) {
        camera = demo_camera();
        if (request.camera.fov) camera.fov = request.camera.fov;
    }
    if (camera.eye) *camera.eye -= job.model->mesh().origin;
    if (camera.target) *camera.target -= job.model->mesh().origin;
    return place_camera(camera, job.model->bounds(), double(job.size.width) / job.size.height,
                        job.notes);
}

/// Whether the cpu device, which compiles nothing, does all that the job asks.
bool needs_no_compiler(const Job& job) {
    Variant rest = job.variant;
    rest.fmad = false;
    return !job.kernel && rest == host_variant(job.variant);
}

}  // namespace

std::shared_ptr<const Model> Workspace::model_for(const Request& request) {
    const std::string key =
        request.mesh.empty() ? "example " + request.example
                             : fmt::format("{} {} {} {}", request.skip_bad, request.allow_outside,
                                           request.textures, request.mesh.string());
    const std::optional<KeptModel> known = models_.find(key);
    if (known && known->stamp != stamp_of_files(known->model->mesh().files)) models_.forget(key);
    const auto read = [&] {
        const std::string before = stamp_of_files({request.mesh});
        KeptModel kept{std::make_shared<const Model>(requested_mesh(request)), ""};
        // A file that changed while it was read gets no stamp, and so is read again.
        if (before == stamp_of_files({request.mesh})) {
            kept.stamp = stamp_of_files(kept.model->mesh().files);
        }
        return kept;
    };
    return models_.get(key, read).model;
}

Job Workspace::job_for(const Request& given) {
    const Request request = with_example(given);
    Job job;
    job.kernel = requested_kernel(request);
    if (!request.values.empty()) {
        if (!job.kernel) fail("--set fills a variable of your kernel, and there is no --kernel");
        job.values =
            std::make_shared<const std::vector<GivenValue>>(read_given_values(request.values));
    }
    const Activity activity("reading the scene");
    job.model = model_for(request);
    job.notes = job.model->warnings();
    job.size = request.size.value_or(job.size);
    if (!request.rays.empty()) read_requested_rays(request, job);
    job.camera = requested_camera(request, job);
    for (const auto& [index, value] : request.params)
        job.params.at(static_cast<size_t>(index)) = value;
    job.variant = request.variant;
    if (!request.arch.empty()) job.arch = request.arch;
    job.timeout = request.timeout;
    job.show = request.show;
    job.ao = request.ao.value_or(0);
    job.tolerance = request.precision_tolerance();
    job.samples = request.samples.value_or(1);
    return job;
}

Device& Workspace::device_for(const Request& request, Job& job, bool needs_ptx) {
    Device* chosen = request.device ? &device(*request.device) : find_device(DeviceKind::gpu);
    std::vector<std::string> notes;
    if (chosen == nullptr) {
        const bool on_cpu = needs_no_compiler(job) && !needs_ptx && job.show < Show::origin;
        chosen = &device(on_cpu ? DeviceKind::cpu : DeviceKind::emulator);
        notes = notes_on_gpu();
    } else if (!request.device && !chosen->executor().can_run(request.arch)) {
        notes = {
            fmt::format("the GPU is not used: it is {}, and can't run code for {}. "
                        "Leave out --arch to use it",
                        chosen->arch(), request.arch)};
        chosen = &device(DeviceKind::emulator);
    }
    for (const std::string& note : notes) {
        if (std::ranges::count(job.notes, note) == 0) job.notes.push_back(note);
    }
    if (request.arch.empty()) job.arch = chosen->arch();
    return *chosen;
}

std::vector<std::string> Workspace::notes_on_gpu() {
    if (find_device(DeviceKind::gpu) != nullptr || !cuda::has_unusable_card()) return {};
    const std::lock_guard lock(devices_mutex_);
    return {"the GPU is not used: " + missing_[DeviceKind::gpu]};
}

Device& Workspace::device(DeviceKind kind) {
    if (Device* found = find_device(kind)) return *found;
    const std::lock_guard lock(devices_mutex_);
    throw Error(ErrorKind::device, missing_[kind]);
}

Device* Workspace::find_device(DeviceKind kind) {
    const std::lock_guard lock(devices_mutex_);
    if (!devices_.contains(kind)) {
        try {
            devices_[kind] = factory_(kind);
        } catch (const Error& error) {
            devices_[kind] = nullptr;
            missing_[kind] = error.what();
        }
    }
    return devices_[kind].get();
}

}  // namespace nancast
