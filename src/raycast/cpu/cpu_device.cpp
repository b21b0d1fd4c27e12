#include "raycast/device.h"

#include "base/error.h"
#include "base/median.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "raycast/cpu/blocks.h"

namespace nancast {
namespace {

void require_host_job(const Job& job) {
    const Variant& v = job.variant;
    if (job.kernel)
        fail("the cpu device runs only the built-in kernel; use --device emulator or gpu for {}",
             job.kernel->name);
    if (v.debug || v.ftz || !v.prec_div || !v.prec_sqrt || v.fast_intrinsics) {
        fail("the cpu device has no CUDA compiler switches; use --device emulator or gpu for {}",
             variant_name(v));
    }
}

double run_blocks(cpu::BlockKernel kernel, const FrameData& data, const Job& job) {
    const FrameSettings settings = frame_settings(job);
    const U32 blocks = block_count(job.order(), data.region);
    Progress progress("rendering", blocks);
    const Stopwatch stopwatch;
    parallel_ranges(blocks, 8, [&](size_t begin, size_t end) {
        for (size_t block = begin; block < end; ++block)
            kernel(data, settings, job.order(), U32(block));
        progress.advance(end - begin);
    });
    return stopwatch.milliseconds();
}

class CpuDevice : public Device, public StagedDevice {
public:
    DeviceKind kind() const override { return DeviceKind::cpu; }
    std::string description() const override {
        return counted(static_cast<uint64_t>(thread_count()), "thread");
    }

    Preparation prepare(const Job& job) override {
        require_host_job(job);
        const Stopwatch stopwatch;
        job.model->host_tree();
        return {.tree = stopwatch.milliseconds()};
    }

    Frame render(const Job& job) override {
        require_host_job(job);
        Frame frame{{kind(), host_variant(job.variant), {}},
                    Image<Pixel>(job.region_size()),
                    Image<PixelHit>(job.region_size())};
        FrameData data = host_frame_data(job);
        data.pixels = frame.pixels.pixels.data();
        data.hits = frame.hits.pixels.data();
        frame.milliseconds = run_blocks(cpu::frame_kernel(job.variant, job.show), data, job);
        frame.counts = count_pixels(frame.pixels.pixels);
        return frame;
    }

    Visibility cast(const Job& job, int repeats) override {
        Visibility seen{Image<PixelHit>(job.region_size()),
                        Image<unsigned short>(job.ao > 0 ? job.region_size() : Size{})};
        FrameData data = host_frame_data(job);
        data.hits = seen.hits.pixels.data();
        data.occluded = seen.occluded.pixels.data();
        seen.milliseconds = median_of_runs(
            repeats, [&] { return run_blocks(cpu::visibility_kernel(), data, job); });
        return seen;
    }

    TreeCost rebuild_tree(const Job& job) override {
        const Stopwatch stopwatch;
        const Tree tree = build_tree(job.model->mesh());
        return {stopwatch.milliseconds(),
                tree.nodes.size() * sizeof(Node) + tree.triangles.size() * sizeof(LeafTriangle)};
    }
};

}  // namespace

std::unique_ptr<Device> make_cpu_device() {
    return std::make_unique<CpuDevice>();
}

}  // namespace nancast
