#include "raycast/device.h"

#include "base/error.h"
#include "base/median.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "raycast/kernel/pixel.h"

#ifdef __x86_64__
#include "raycast/cpu/simd_search.h"
#endif

namespace nancast::cpu {
namespace {

/// A call does the pixels of one block of GPU threads.
using BlockKernel = void (*)(const FrameData&, const FrameSettings&, Order, U32 block);

enum class Work {
    visibility,  ///< Writes `hits`, and `occluded` when there are ao rays.
    frame,       ///< Writes `pixels` and `hits`.
};

template <class Code, Work work>
NANCAST_FN void do_block(const FrameData& data, const FrameSettings& settings, Order order,
                         U32 block) {
    for (U32 thread = block * block_size; thread < (block + 1) * block_size; ++thread) {
        PixelPosition pixel;
        // A constant order spares most of the divisions.
        const bool has_pixel = order == Order::tiled
                                   ? pixel_of_thread(Order::tiled, data.region, thread, pixel)
                                   : pixel_of_thread(order, data.region, thread, pixel);
        if (!has_pixel) continue;
        if constexpr (work == Work::frame) {
            render_pixel<Code>(data, settings, pixel);
        } else {
            const Ray ray = primary_ray(data, settings, pixel);
            const PixelHit hit = pixel_hit(cast<Code, Goal::nearest>(data.tree, ray));
            data.hits[data.output_index(pixel)] = hit;
            if (hit.triangle == no_triangle || settings.ao_rays == 0) continue;
            data.occluded[data.output_index(pixel)] = static_cast<unsigned short>(
                count_occluded<Code>(data, settings, ray, hit, pixel, 0));
        }
    }
}

#ifdef __x86_64__
bool has_fma() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi");
}
#else
#define NANCAST_WITH_FMA
using SimdTest = WatertightTest<float>;
bool has_fma() {
    return true;
}
#endif

/// Without the instruction, each `fused` is a slow library call with the same result.
template <class Code, Work work>
NANCAST_WITH_FMA void do_block_with_fma(const FrameData& data, const FrameSettings& settings,
                                        Order order, U32 block) {
    do_block<Code, work>(data, settings, order, block);
}

template <class Code, Work work>
BlockKernel fastest_kernel() {
    return has_fma() ? do_block_with_fma<Code, work> : do_block<Code, work>;
}

template <Work work>
BlockKernel default_kernel() {
    return has_fma() ? do_block_with_fma<BuiltInCode<float, SimdTest, false>, work>
                     : do_block<BuiltInCode<float, WatertightTest<float>, false>, work>;
}

template <class Real, class Test>
BlockKernel kernel_with_test(const Variant& variant) {
    return variant.accel == Accel::bvh
               ? fastest_kernel<BuiltInCode<Real, Test, false>, Work::frame>()
               : fastest_kernel<BuiltInCode<Real, Test, true>, Work::frame>();
}

template <class Real>
BlockKernel kernel_in(const Variant& variant) {
    return variant.triangle == TriangleTest::watertight
               ? kernel_with_test<Real, WatertightTest<Real>>(variant)
               : kernel_with_test<Real, MollerTrumboreTest<Real>>(variant);
}

BlockKernel frame_kernel(const Variant& variant, Show show) {
    // The cost view counts the plain traversal's steps, as it does on every device.
    if (variant.precision == Precision::f32 && variant.triangle == TriangleTest::watertight &&
        variant.accel == Accel::bvh && show != Show::cost) {
        return default_kernel<Work::frame>();
    }
    return variant.precision == Precision::f32 ? kernel_in<float>(variant)
                                               : kernel_in<double>(variant);
}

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

double run_blocks(BlockKernel kernel, const FrameData& data, const Job& job) {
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
        frame.milliseconds = run_blocks(frame_kernel(job.variant, job.show), data, job);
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
            repeats, [&] { return run_blocks(default_kernel<Work::visibility>(), data, job); });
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
}  // namespace nancast::cpu

std::unique_ptr<nancast::Device> nancast::make_cpu_device() {
    return std::make_unique<cpu::CpuDevice>();
}
