// The built-in kernel on the GPU, as three launches: primary rays, ao rays, shading. The bits are
// those of the plain kernel in pixel.h.
#pragma once

#include "kernel/order.h"
#include "kernel/pixel.h"

namespace nancast {

using PassCode = BuiltInCode<float, WatertightTest<float>, false>;

#define NANCAST_PASS(name)                                         \
    extern "C" __global__ void __launch_bounds__(block_size) name( \
        const __grid_constant__ FrameData data, const __grid_constant__ FrameSettings settings)

NANCAST_PASS(nancast_primary) {
    PixelPosition pixel;
    if (!pixel_of_thread(Order::tiled, data.region, blockIdx.x * block_size + threadIdx.x, pixel))
        return;
    data.hits[data.output_index(pixel)] =
        pixel_hit(cast<PassCode, Goal::nearest>(data.tree, primary_ray(data, settings, pixel)));
}

NANCAST_PASS(nancast_occlusion) {
    PixelPosition pixel;
    if (!pixel_of_thread(Order::tiled, data.region, blockIdx.x * block_size + threadIdx.x, pixel))
        return;
    const U32 index = data.output_index(pixel);
    const PixelHit hit = data.hits[index];
    data.occluded[index] =
        hit.triangle == no_triangle
            ? 0
            : count_occluded<PassCode>(data, settings, primary_ray(data, settings, pixel), hit,
                                       pixel);
}

NANCAST_PASS(nancast_shade) {
    PixelPosition pixel;
    if (!pixel_of_thread(Order::tiled, data.region, blockIdx.x * block_size + threadIdx.x, pixel))
        return;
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
    const Vec3 shaded = shade_with_shadow<PassCode>(data, settings, surface, occluded);
    write_hit(data, pixel, found, shaded, view_color(settings, surface, shaded, 0));
}

}  // namespace nancast
