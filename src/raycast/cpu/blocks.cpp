#include "raycast/cpu/blocks.h"

#include "raycast/kernel/pixel.h"

#ifdef __x86_64__
#include "raycast/cpu/simd_search.h"
#endif

namespace nancast::cpu {
namespace {

enum class Work { visibility, frame };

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
            data.occluded[data.output_index(pixel)] =
                static_cast<unsigned short>(count_occluded<Code>(data, settings, ray, hit, pixel));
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

}  // namespace

BlockKernel frame_kernel(const Variant& variant, Show show) {
    // The cost view counts the plain traversal's steps, as it does on every device.
    if (variant.precision == Precision::f32 && variant.triangle == TriangleTest::watertight &&
        variant.accel == Accel::bvh && show != Show::cost) {
        return default_kernel<Work::frame>();
    }
    return variant.precision == Precision::f32 ? kernel_in<float>(variant)
                                               : kernel_in<double>(variant);
}

BlockKernel visibility_kernel() {
    return default_kernel<Work::visibility>();
}

}  // namespace nancast::cpu
