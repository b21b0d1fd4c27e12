// Launching the kernels of kernel/passes.h.
#pragma once

#include "cuda/module.h"
#include "raycast/job.h"

namespace nancast::gpu {

/// False where the job asks for something that only the plain kernel has.
bool runs_in_passes(const Job& job);

/// Fills `hits`, and `occluded` when there are ao rays.
void launch_visibility(const cuda::Module& module, const FrameData& data,
                       const FrameSettings& settings);

void launch_shading(const cuda::Module& module, const FrameData& data,
                    const FrameSettings& settings);

}  // namespace nancast::gpu
