#if NANCAST_CUDA
#include "raycast/gpu/passes.h"

#include "raycast/kernel/passes/shapes.h"

namespace nancast::gpu {

bool runs_in_passes(const Job& job) {
    const Variant& v = job.variant;
    return !job.kernel && job.show != Show::cost && !v.debug && v.precision == Precision::single &&
           v.params == ParamPassing::argument && v.order == Order::tiled && v.accel == Accel::bvh &&
           v.triangle == TriangleTest::watertight;
}

void launch_visibility(const cuda::Module& module, const FrameData& data,
                       const FrameSettings& settings) {
    module.launch(data.rays == nullptr ? "nancast_camera_rays" : "nancast_given_rays",
                  block_count(Order::tiled, data.region, primary_threads), primary_threads, data,
                  settings);
    if (settings.ao_rays == 0) return;
    module.launch("nancast_occlusion", block_count(Order::morton, data.region, occlusion_threads),
                  occlusion_threads, data, settings);
}

void launch_shading(const cuda::Module& module, const FrameData& data,
                    const FrameSettings& settings) {
    module.launch("nancast_shade", block_count(Order::tiled, data.region), block_size, data,
                  settings);
}

}  // namespace nancast::gpu
#endif
