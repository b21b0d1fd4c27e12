#if NANCAST_CUDA
#include "devices/gpu/passes.h"

namespace nancast::gpu {

bool runs_in_passes(const Job& job) {
    const Variant& v = job.variant;
    return !job.kernel && job.show != Show::cost && !v.debug && v.precision == Precision::single &&
           v.params == ParamPassing::argument && v.order == Order::tiled && v.accel == Accel::bvh &&
           v.triangle == TriangleTest::watertight;
}

void launch_visibility(const cuda::Module& module, const FrameData& data,
                       const FrameSettings& settings) {
    const U32 blocks = block_count(Order::tiled, data.region);
    module.launch("nancast_primary", blocks, block_size, data, settings);
    if (settings.ao_rays > 0)
        module.launch("nancast_occlusion", blocks, block_size, data, settings);
}

void launch_shading(const cuda::Module& module, const FrameData& data,
                    const FrameSettings& settings) {
    module.launch("nancast_shade", block_count(Order::tiled, data.region), block_size, data,
                  settings);
}

}  // namespace nancast::gpu
#endif
