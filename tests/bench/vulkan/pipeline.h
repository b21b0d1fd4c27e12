#pragma once

#include "bench/vulkan/context.h"
#include "image/image.h"
#include "raycast/kernel/frame.h"

namespace nancast::bench::vulkan {

/// The push constants of camera.rgen.
struct FrameConstants {
    VkDeviceAddress tree, positions, faces, answers;
    CameraView camera;
    float lift, reach;
};

/// The shaders, compiled for one number of ao rays.
class Pipeline {
public:
    Pipeline(const Context& context, U32 ao_rays);

    /// The median time, in milliseconds.
    double trace(const FrameConstants& constants, Size size, int repeats) const;

private:
    void compile(U32 ao_rays);
    void upload_binding_table();

    const Context& context_;
    Owned<VkPipelineLayout> layout_;
    Owned<VkPipeline> pipeline_;
    Buffer table_;
    VkDeviceSize stride_ = 0;
};

}  // namespace nancast::bench::vulkan
