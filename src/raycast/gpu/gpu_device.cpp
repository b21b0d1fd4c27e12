#include "raycast/gpu/gpu_device.h"

#include "base/error.h"

#if NANCAST_CUDA
#include <algorithm>

#include "base/median.h"
#include "base/stopwatch.h"
#include "cuda/driver.h"
#include "raycast/code/compile.h"
#include "raycast/gpu/gpu.h"
#include "raycast/gpu/passes.h"

namespace nancast::gpu {
namespace {

constexpr size_t most_loaded_modules = 64;

}  // namespace

std::string GpuDevice::description() const {
    return cuda::card().name;
}
std::string GpuDevice::arch() const {
    return cuda::card().arch;
}

GpuDevice::SharedModule GpuDevice::module_for(const std::string& key, const std::string& image) {
    std::unique_lock lock(modules_mutex_);
    const auto found =
        std::ranges::find_if(modules_, [&](const auto& loaded) { return loaded.first == key; });
    if (found != modules_.end()) {
        std::rotate(found, found + 1, modules_.end());
        return modules_.back().second;
    }
    // The driver may take seconds to compile PTX.
    lock.unlock();
    SharedModule module = std::make_shared<const cuda::Module>(image);
    lock.lock();
    if (modules_.size() == most_loaded_modules) modules_.erase(modules_.begin());
    return modules_.emplace_back(key, std::move(module)).second;
}

GpuDevice::SharedModule GpuDevice::module_for(const Job& job) {
    const auto kernel = compile_kernel(job, runs_in_passes(job) ? Entry::passes : Entry::plain);
    const auto number = [](const std::string& arch) { return std::stoi(arch.substr(3)); };
    if (number(job.arch) > number(cuda::card().arch)) {
        fail_device("--arch {} is too new for this {} GPU; --device emulator can run it", job.arch,
                    cuda::card().arch);
    }
    // For another architecture, the driver finishes the compilation.
    return module_for(kernel->key, job.arch == cuda::card().arch ? kernel->cubin : kernel->ptx);
}

std::shared_ptr<ResidentModel> GpuDevice::resident(const Job& job) {
    const std::lock_guard lock(models_mutex_);
    std::erase_if(models_, [](const auto& model) { return model->is_orphan(); });
    for (const auto& model : models_) {
        if (model->is_of(job.model)) return model;
    }
    return models_.emplace_back(std::make_shared<ResidentModel>(job.model));
}

Preparation GpuDevice::prepare(const Job& job) {
    Preparation took;
    Stopwatch stopwatch;
    module_for(job);
    took.compile = stopwatch.lap();
    const std::shared_ptr<ResidentModel> model = resident(job);
    took.upload = stopwatch.lap();
    model->tree_for(job);
    took.tree = stopwatch.lap();
    return took;
}

FrameData GpuDevice::frame_data(const Job& job) {
    if (job.rays && job.rays != uploaded_rays_) {
        rays_ = cuda::Buffer(job.rays->pixels);
        uploaded_rays_ = job.rays;
    }
    const size_t area = job.region_size().area();
    pixels_.reserve(area * sizeof(Pixel));
    hits_.reserve(area * sizeof(PixelHit));
    occluded_.reserve(area * sizeof(unsigned short));

    const std::shared_ptr<ResidentModel> model = resident(job);
    FrameData data{};
    data.tree = model->tree_for(job);
    data.mesh = model->mesh();
    data.rays = job.rays ? rays_.as<float>() : nullptr;
    data.region = job.region();
    data.pixels = pixels_.as<Pixel>();
    data.hits = hits_.as<PixelHit>();
    data.occluded = occluded_.as<unsigned short>();
    return data;
}

double GpuDevice::run_plain(const cuda::Module& module, const Job& job, const FrameData& data) {
    if (job.kernel) cuda::reserve_stack(compile_kernel(job, Entry::plain, Stage::ptx)->ptx);
    const FrameSettings settings = frame_settings(job);
    if (job.variant.params == ParamPassing::constant)
        module.set_variable("nancast_settings", &settings, sizeof settings);
    timer_.start();
    module.launch("nancast_frame", block_count(job.variant.order, data.region), block_size, data,
                  settings);
    return timer_.finish(job.kernel ? job.timeout.value_or(default_gpu_timeout) : job.timeout);
}

double GpuDevice::run(const Job& job, const FrameData& data) {
    const SharedModule module = module_for(job);
    if (!runs_in_passes(job)) return run_plain(*module, job, data);
    const FrameSettings settings = frame_settings(job);
    timer_.start();
    launch_visibility(*module, data, settings);
    launch_shading(*module, data, settings);
    return timer_.finish();
}

Frame GpuDevice::download_frame(const Job& job, double milliseconds) const {
    Frame frame{{kind(), job.variant, {}, milliseconds},
                Image<Pixel>(job.region_size()),
                Image<PixelHit>(job.region_size())};
    const size_t area = job.region_size().area();
    pixels_.download(frame.pixels.pixels.data(), area * sizeof(Pixel));
    hits_.download(frame.hits.pixels.data(), area * sizeof(PixelHit));
    frame.counts = count_pixels(frame.pixels.pixels);
    return frame;
}

Frame GpuDevice::render(const Job& job) {
    return download_frame(job, run(job, frame_data(job)));
}

ResidentFrame GpuDevice::render_into(const Job& job, U64 pixels) {
    FrameData data = frame_data(job);
    data.pixels = reinterpret_cast<Pixel*>(pixels);
    ResidentFrame frame{{kind(), job.variant, {}, run(job, data)}, {}};
    const size_t area = job.region_size().area();
    const std::vector<U32> totals = tally_.count_flags(data.pixels, area);
    frame.counts = {totals[0], totals[1], totals[2], totals[3], totals[4]};
    if ((frame.counts.flags() & flag::trouble) != 0)
        frame.troubled = tally_.list_troubled(data.pixels, area, max_troubled);
    return frame;
}

Visibility GpuDevice::cast(const Job& job, int repeats) {
    if (!runs_in_passes(job)) fail("{} is not cast in stages", variant_name(job.variant));
    const SharedModule module = module_for(job);
    const FrameData data = frame_data(job);
    const FrameSettings settings = frame_settings(job);
    Visibility seen{Image<PixelHit>(job.region_size()),
                    Image<unsigned short>(job.ao > 0 ? job.region_size() : Size{})};
    seen.milliseconds = median_of_runs(repeats, [&] {
        timer_.start();
        launch_visibility(*module, data, settings);
        return timer_.finish();
    });
    hits_.download(seen.hits.pixels.data(), seen.hits.pixels.size() * sizeof(PixelHit));
    occluded_.download(seen.occluded.pixels.data(),
                       seen.occluded.pixels.size() * sizeof(unsigned short));
    return seen;
}

TreeCost GpuDevice::rebuild_tree(const Job& job) {
    return resident(job)->rebuild_tree(job);
}

}  // namespace nancast::gpu
#endif

namespace nancast {

std::unique_ptr<Device> make_gpu_device() {
#if NANCAST_CUDA
    return std::make_unique<gpu::GpuDevice>();
#else
    fail_device("this nancast was built without CUDA, so it has no gpu device");
#endif
}

}  // namespace nancast
