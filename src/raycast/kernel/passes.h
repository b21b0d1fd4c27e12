// The built-in kernel on the GPU, as four launches: patches, primary rays, ao rays, shading.
// Several samples take the last three in one launch, so that their sum stays in registers. The bits
// are those of the plain kernel in pixel.h.
#pragma once

#include "raycast/kernel/order.h"
#include "raycast/kernel/passes/patches.h"
#include "raycast/kernel/passes/primary.h"
#include "raycast/kernel/passes/sorted_occlusion.h"
#include "raycast/kernel/pixel.h"

namespace nancast {

using PassCode = BuiltInCode<float, WatertightTest<float>, false>;

/// The bound keeps a pass to 64 registers, and so half of a multiprocessor's warps in flight.
#define NANCAST_PASS(name, threads)                                                             \
    extern "C" __global__ void __launch_bounds__(threads, 1024 / (threads)) name(               \
        const __grid_constant__ FrameData data, const __grid_constant__ FrameSettings settings, \
        const __grid_constant__ PatchList list)

NANCAST_DEVICE U32 own_thread() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

NANCAST_DEVICE bool own_pixel(Order order, const FrameData& data, PixelPosition& pixel) {
    return pixel_of_thread(order, data.region, own_thread(), pixel);
}

/// All of a warp's threads must call this.
template <U32 threads>
NANCAST_DEVICE PixelHit cast_camera_ray(const TreeView& tree, const FrameSettings& settings,
                                        const PatchPixel& pixel, U32 sample) {
    __shared__ TileCaster::Memory memory[threads / warp::size];
    return TileCaster::cast(tree, settings, pixel.patch.cut, pixel.position, sample,
                            memory[threadIdx.x / warp::size]);
}

/// All of a block's threads must call this.
NANCAST_DEVICE U32 count_blocked(const FrameData& data, const FrameSettings& settings,
                                 PixelPosition pixel, U32 sample, PixelHit hit) {
    __shared__ SortedOcclusion occlusion;
    const bool has_hit = hit.triangle != no_triangle;
    OcclusionSource source{};
    if (has_hit) {
        source = occlusion_source(data.mesh, settings, primary_ray(data, settings, pixel, sample),
                                  hit, pixel, sample);
    }
    return occlusion.count(data.tree, settings, has_hit, source);
}

NANCAST_DEVICE pixel_samples::Result shade_triangle(const FrameData& data,
                                                    const FrameSettings& settings,
                                                    PixelPosition pixel, U32 sample, int triangle,
                                                    U32 occluded) {
    if (triangle == no_triangle) return result_of_miss(miss_color(settings, background_color(), 0));
    // Testing the one triangle again is cheaper than keeping u and v.
    Intersection found{{}, triangle, 0};
    const Ray ray = primary_ray(data, settings, pixel, sample);
    const PassCode::Test test(ray);
    test(LeafTriangle::of(data.mesh.triangle(triangle)), found.hit);
    const Surface surface = surface_at(data.mesh, ray, found, pixel);
    const bool sees_light = faces_light(surface, settings) &&
                            !is_in_shadow(data.tree, surface.ray_toward(settings.light));
    const Vec3 shaded = lit_color<float>(surface, settings, sees_light, occluded);
    return result_of_hit(found, shaded, view_color(settings, surface, shaded, 0));
}

NANCAST_PASS(nancast_patches, patch_threads) {
    __shared__ Cutter cutters[patches_per_block];
    const U32 number = own_thread() / warp::size;
    if (number < patch_count(data.region))
        list_patch(data, settings, number, cutters[threadIdx.x / warp::size], list);
}

#if NANCAST_SAMPLED

template <U32 threads>
NANCAST_DEVICE void render_samples(const FrameData& data, const FrameSettings& settings,
                                   const PatchList& list) {
    const PatchPixel own(list, data.region, own_thread());
    const PixelPosition pixel = own.position;
    pixel_samples::Mean mean(settings.samples);
    NANCAST_NO_UNROLL
    for (U32 sample = 0; sample < settings.samples; ++sample) {
        __syncwarp();
        PixelHit hit = cast_camera_ray<threads>(data.tree, settings, own, sample);
        if (!own.is_inside) hit.triangle = no_triangle;
        U32 blocked = 0;
        if constexpr (threads == occlusion_threads)
            blocked = count_blocked(data, settings, pixel, sample, hit);
        mean.add(sample, shade_triangle(data, settings, pixel, sample, hit.triangle, blocked));
    }
    if (own.is_inside) write_result(data, pixel, mean.result());
}

NANCAST_PASS(nancast_samples, primary_threads) {
    render_samples<primary_threads>(data, settings, list);
}

NANCAST_PASS(nancast_occluded_samples, occlusion_threads) {
    render_samples<occlusion_threads>(data, settings, list);
}

#else

NANCAST_PASS(nancast_camera_rays, primary_threads) {
    const PatchPixel pixel(list, data.region, own_thread());
    const PixelHit hit = cast_camera_ray<primary_threads>(data.tree, settings, pixel, 0);
    if (pixel.is_inside) data.hits[data.output_index(pixel.position)] = hit;
}

/// Rays from `--rays` may point anywhere, so they are cast one by one and not as a beam.
NANCAST_PASS(nancast_given_rays, primary_threads) {
    PixelPosition pixel;
    if (!own_pixel(Order::tiled, data, pixel)) return;
    data.hits[data.output_index(pixel)] =
        pixel_hit(cast<PassCode, Goal::nearest>(data.tree, primary_ray(data, settings, pixel)));
}

NANCAST_PASS(nancast_occlusion, occlusion_threads) {
    PixelPosition pixel;
    const bool has_pixel = own_pixel(Order::morton, data, pixel);
    const PixelHit hit = has_pixel ? data.hits[data.output_index(pixel)] : PixelHit{0, no_triangle};
    const U32 blocked = count_blocked(data, settings, pixel, 0, hit);
    if (has_pixel) data.occluded[data.output_index(pixel)] = static_cast<unsigned short>(blocked);
}

NANCAST_PASS(nancast_shade, block_size) {
    PixelPosition pixel;
    if (!own_pixel(Order::tiled, data, pixel)) return;
    const U32 index = data.output_index(pixel);
    const U32 occluded = settings.ao_rays > 0 ? data.occluded[index] : 0;
    write_result(data, pixel,
                 shade_triangle(data, settings, pixel, 0, data.hits[index].triangle, occluded));
}

#endif

}  // namespace nancast
