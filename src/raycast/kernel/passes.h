// The built-in kernel on the GPU, as three launches: primary rays, ao rays, shading. The bits are
// those of the plain kernel in pixel.h.
#pragma once

#include "raycast/kernel/order.h"
#include "raycast/kernel/passes/primary.h"
#include "raycast/kernel/passes/sorted_occlusion.h"
#include "raycast/kernel/pixel.h"

namespace nancast {

using PassCode = BuiltInCode<float, WatertightTest<float>, false>;

/// The bound keeps a pass to 64 registers, and so half of a multiprocessor's warps in flight.
#define NANCAST_PASS(name, threads)                                               \
    extern "C" __global__ void __launch_bounds__(threads, 1024 / (threads)) name( \
        const __grid_constant__ FrameData data, const __grid_constant__ FrameSettings settings)

NANCAST_DEVICE bool own_pixel(Order order, const FrameData& data, PixelPosition& pixel) {
    return pixel_of_thread(order, data.region, blockIdx.x * blockDim.x + threadIdx.x, pixel);
}

NANCAST_PASS(nancast_camera_rays, primary_threads) {
    __shared__ TileLists lists[primary_threads / warp::size];
    PixelPosition pixel;
    const bool has_pixel = own_pixel(Order::tiled, data, pixel);
    const PixelHit hit =
        TileCaster(data.tree, settings, pixel, lists[threadIdx.x / warp::size]).cast();
    if (has_pixel) data.hits[data.output_index(pixel)] = hit;
}

/// Rays from `--rays` may point anywhere, so they are cast one by one and not as a beam.
NANCAST_PASS(nancast_given_rays, primary_threads) {
    PixelPosition pixel;
    if (!own_pixel(Order::tiled, data, pixel)) return;
    data.hits[data.output_index(pixel)] =
        pixel_hit(cast<PassCode, Goal::nearest>(data.tree, primary_ray(data, settings, pixel)));
}

NANCAST_PASS(nancast_occlusion, occlusion_threads) {
    __shared__ SortedOcclusion occlusion;
    PixelPosition pixel;
    const bool has_pixel = own_pixel(Order::morton, data, pixel);
    const PixelHit hit = has_pixel ? data.hits[data.output_index(pixel)] : PixelHit{0, no_triangle};
    const bool has_hit = hit.triangle != no_triangle;
    OcclusionSource source{};
    if (has_hit)
        source =
            occlusion_source(data.mesh, settings, primary_ray(data, settings, pixel), hit, pixel);
    const U32 blocked = occlusion.count(data.tree, settings, has_hit, source);
    if (has_pixel) data.occluded[data.output_index(pixel)] = static_cast<unsigned short>(blocked);
}

NANCAST_PASS(nancast_shade, block_size) {
    PixelPosition pixel;
    if (!own_pixel(Order::tiled, data, pixel)) return;
    const U32 index = data.output_index(pixel);
    Intersection found{{}, data.hits[index].triangle, 0};
    if (!found.found()) {
        write_miss(data, pixel, miss_color(settings, 0));
        return;
    }
    // Testing the one triangle again is cheaper than storing u and v.
    const Ray ray = primary_ray(data, settings, pixel);
    const PassCode::Test test(ray);
    test(LeafTriangle::of(data.mesh.triangle(found.triangle)), found.hit);
    const Surface surface = surface_at(data.mesh, ray, found, pixel);
    const U32 occluded = settings.ao_rays > 0 ? data.occluded[index] : 0;
    const bool sees_light =
        faces_light(surface, settings) &&
        !is_blocked<Reach::endless>(data.tree, surface.ray_toward(settings.light));
    const Vec3 shaded = lit_color<float>(surface, settings, sees_light, occluded);
    write_hit(data, pixel, found, shaded, view_color(settings, surface, shaded, 0));
}

}  // namespace nancast
