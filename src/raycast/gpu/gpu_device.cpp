#include "raycast/device.h"

#include "base/activity.h"

#if NANCAST_CUDA
#include <cstddef>
#include <mutex>
#include <optional>

#include "base/error.h"
#include "base/median.h"
#include "base/recent.h"
#include "base/stopwatch.h"
#include "cuda/card.h"
#include "raycast/bvh/gpu/build.h"
#include "raycast/code/kernel_code.h"
#include "raycast/gpu/tally.h"
#include "raycast/kernel/passes/shapes.h"

namespace nancast::gpu {
namespace {

using gpu_build::GpuTree;

/// For a user's kernel, where the job has none.
constexpr double gpu_timeout_seconds = 10;

/// The buffer of the fast path that follows the outputs.
constexpr size_t occlusion_buffer = 2;

/// False where the job asks for something that only the plain kernel has.
bool runs_in_passes(const Job& job) {
    const Variant& v = job.variant;
    return !job.kernel && !(job.rays && job.samples > 1) && job.show != Show::cost && !v.debug &&
           v.precision == Precision::f32 && v.params == ParamPassing::argument &&
           v.order == ThreadOrder::tiled && v.accel == Accel::bvh &&
           v.triangle == TriangleTest::watertight;
}

std::shared_ptr<const Code> machine_code(const Job& job) {
    return compile_kernel(job, runs_in_passes(job) ? Entry::passes : Entry::plain);
}

/// Adds the buffers of a PatchList.
Value patch_list(Workload& workload, U32 count) {
    const size_t patches =
        workload.add({"the patches", Buffer::Kind::scratch, count * sizeof(Patch)});
    const size_t filled =
        workload.add({"the patches' counts", Buffer::Kind::zeroed, sizeof(PatchList::Filled)});
    return Value::of(PatchList{}, {{offsetof(PatchList, patches), patches},
                                   {offsetof(PatchList, filled), filled}});
}

/// The kernels of kernel/passes.h. Shading comes last.
Workload passes_workload(const Job& job, const FrameData& inputs) {
    Workload workload = frame_outputs(job, machine_code(job));
    std::vector<Value> arguments = frame_arguments(job, inputs);
    if (job.samples == 1) {
        const size_t bytes = job.region_size().area() * sizeof(unsigned short);
        workload.add({"the blocked ao rays", Buffer::Kind::scratch, bytes});
        arguments[0].pointers.push_back({offsetof(FrameData, occluded), occlusion_buffer});
    }
    const U32 patches = patch_count(job.region());
    arguments.push_back(job.rays ? Value::of(PatchList{}) : patch_list(workload, patches));

    const auto add = [&](const char* kernel, U32 blocks, U32 threads) {
        workload.launches.push_back({kernel, {blocks}, {threads}, arguments});
    };
    const auto add_in_order = [&](const char* kernel, Order order, U32 threads) {
        add(kernel, block_count(order, job.region(), threads), threads);
    };
    const auto add_by_patch = [&](const char* kernel, U32 threads) {
        add("nancast_patches", pieces(patches, patches_per_block), patch_threads);
        add(kernel, patches * (Patch::area / threads), threads);
    };
    if (job.samples > 1) {
        add_by_patch(job.ao > 0 ? "nancast_occluded_samples" : "nancast_samples",
                     job.ao > 0 ? occlusion_threads : primary_threads);
        return workload;
    }
    if (job.rays)
        add_in_order("nancast_given_rays", Order::tiled, primary_threads);
    else
        add_by_patch("nancast_camera_rays", primary_threads);
    if (job.ao > 0) add_in_order("nancast_occlusion", Order::morton, occlusion_threads);
    add_in_order("nancast_shade", Order::tiled, block_size);
    return workload;
}

GpuTree upload_tree(const Tree& tree) {
    return {cuda::Buffer(tree.nodes), cuda::Buffer(tree.triangles), tree.view().triangle_count};
}

/// A model's mesh and trees in GPU memory. Safe from any thread.
class ResidentModel {
public:
    explicit ResidentModel(const std::shared_ptr<const Model>& model) : model_(model) {
        mesh_ = mesh_view(model->mesh(), [&]<class T>(const std::vector<T>& values) {
            return arrays_.emplace_back(values).template as<const T>();
        });
    }

    bool is_of(const std::shared_ptr<const Model>& model) const { return model_.lock() == model; }
    bool is_orphan() const { return model_.expired(); }
    const MeshView& mesh() const { return mesh_; }

    /// The tree that the GPU builds; or the host's, where a job's picture depends on the tree and
    /// must be the same on every device.
    TreeView tree_for(const Job& job) {
        const bool depends_on_tree =
            job.show == Show::cost || job.variant.triangle != TriangleTest::watertight ||
            (job.kernel && compile_kernel(job, Entry::plain, Stage::ptx)->user_intersect);
        const std::lock_guard lock(mutex_);
        if (depends_on_tree) {
            if (!host_tree_) host_tree_ = upload_tree(job.model->host_tree());
            return host_tree_->view();
        }
        if (!own_tree_) own_tree_ = build_own_tree(*job.model);
        return own_tree_->view();
    }

    TreeCost rebuild_tree(const Job& job) {
        const std::lock_guard lock(mutex_);
        own_tree_ = build_own_tree(*job.model);
        return {own_tree_->build_milliseconds, own_tree_->bytes()};
    }

private:
    GpuTree build_own_tree(const Model& model) const {
        const auto faces = static_cast<U32>(model.mesh().faces.size());
        const auto drawable = faces - static_cast<U32>(model.undrawable_faces().size());
        if (auto built = gpu_build::build_tree({mesh_, faces, drawable, model.bounds()}))
            return std::move(*built);
        const Stopwatch stopwatch;
        GpuTree tree = upload_tree(build_tree(model.mesh()));
        tree.build_milliseconds = stopwatch.milliseconds();
        return tree;
    }

    std::weak_ptr<const Model> model_;
    std::vector<cuda::Buffer> arrays_;
    MeshView mesh_;
    std::mutex mutex_;
    std::optional<GpuTree> own_tree_, host_tree_;
};

class GpuDevice final : public Device, public StagedDevice, public ResidentDevice {
public:
    DeviceKind kind() const override { return DeviceKind::gpu; }
    std::string description() const override { return cuda::card().name; }
    Executor& executor() const override { return executor_; }

    Preparation prepare(const Job& job) override {
        Preparation took;
        Stopwatch stopwatch;
        executor_.prepare(*machine_code(job));
        took.compile = stopwatch.lap();
        const std::shared_ptr<ResidentModel> model = resident(job);
        took.upload = stopwatch.lap();
        model->tree_for(job);
        took.tree = stopwatch.lap();
        return took;
    }

    Workload workload(const Job& job, Purpose purpose) override {
        // The tree waits for the kernel's PTX, and the cubin need not.
        if (purpose == Purpose::picture) machine_code(job);
        const std::shared_ptr<ResidentModel> model = resident(job);
        const std::shared_ptr<const cuda::Buffer> rays = resident(job.rays);
        FrameData inputs{};
        inputs.tree = model->tree_for(job);
        inputs.mesh = model->mesh();
        inputs.rays = rays ? rays->as<float>() : nullptr;
        inputs.region = job.region();

        Workload workload;
        if (purpose == Purpose::picture && runs_in_passes(job)) {
            workload = passes_workload(job, inputs);
        } else {
            const Stage stage = purpose == Purpose::picture ? Stage::cubin : Stage::ptx;
            workload = plain_workload(job, compile_kernel(job, Entry::plain, stage), inputs);
            workload.timeout = job.kernel ? job.timeout.value_or(gpu_timeout_seconds) : job.timeout;
        }
        workload.owners.insert(workload.owners.end(), {model, rays});
        return workload;
    }

    Frame render(const Job& job) override {
        return read_frame(job, kind(), *executor_.run(workload(job, Purpose::picture)));
    }

    Counts count(std::span<const Pixel> pixels) override {
        const std::lock_guard lock(tally_mutex_);
        const std::vector<U32> totals = tally_.count_flags(pixels.data(), pixels.size());
        return {totals[0], totals[1], totals[2], totals[3], totals[4]};
    }

    ResidentFrame render_into(const Job& job, U64 address) override {
        const std::span pixels(reinterpret_cast<const Pixel*>(address), job.region_size().area());
        Workload lending = workload(job, Purpose::picture);
        lending.buffers[pixel_output.buffer].kind = Buffer::Kind::lent;
        lending.buffers[pixel_output.buffer].data = pixels.data();
        const double milliseconds = executor_.run(lending)->milliseconds;
        ResidentFrame frame{{kind(), job.variant, count(pixels), milliseconds}, {}};
        if (frame.counts.troubled() > 0) {
            const std::lock_guard lock(tally_mutex_);
            frame.troubled = tally_.list_troubled(pixels.data(), pixels.size(), max_troubled);
        }
        return frame;
    }

    Visibility cast(const Job& job, int repeats) override {
        if (!runs_in_passes(job)) fail("{} is not cast in stages", variant_name(job.variant));
        Workload unshaded = workload(job, Purpose::picture);
        unshaded.launches.pop_back();
        std::unique_ptr<Run> run;
        Visibility seen{Image<PixelHit>(job.region_size()),
                        Image<unsigned short>(job.ao > 0 ? job.region_size() : Size{})};
        seen.milliseconds = median_of_runs(repeats, [&] {
            run.reset();
            return (run = executor_.run(unshaded))->milliseconds;
        });
        run->read(hit_output.buffer, 0, std::as_writable_bytes(std::span(seen.hits.pixels)));
        run->read(occlusion_buffer, 0, std::as_writable_bytes(std::span(seen.occluded.pixels)));
        return seen;
    }

    TreeCost rebuild_tree(const Job& job) override { return resident(job)->rebuild_tree(job); }

private:
    std::shared_ptr<ResidentModel> resident(const Job& job) {
        const std::lock_guard lock(models_mutex_);
        std::erase_if(models_, [](const auto& model) { return model->is_orphan(); });
        for (const auto& model : models_) {
            if (model->is_of(job.model)) return model;
        }
        return models_.emplace_back(std::make_shared<ResidentModel>(job.model));
    }

    std::shared_ptr<const cuda::Buffer> resident(const std::shared_ptr<const RayImage>& rays) {
        if (!rays) return nullptr;
        return rays_.get(rays, [&] { return std::make_shared<const cuda::Buffer>(rays->pixels); });
    }

    Executor& executor_ = gpu_executor();
    std::mutex models_mutex_, tally_mutex_;
    std::vector<std::shared_ptr<ResidentModel>> models_;
    Recent<std::shared_ptr<const RayImage>, std::shared_ptr<const cuda::Buffer>> rays_{1};
    Tally tally_;
};

}  // namespace
}  // namespace nancast::gpu
#endif

std::unique_ptr<nancast::Device> nancast::make_gpu_device() {
    const Activity activity("starting the GPU's driver");
    gpu_executor();  // Fails, with the reason, if there is none.
#if NANCAST_CUDA
    return std::make_unique<gpu::GpuDevice>();
#else
    return nullptr;
#endif
}
