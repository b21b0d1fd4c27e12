// The host's kernels. Each call does the pixels of one block of GPU threads.
#pragma once

#include "compile/variant.h"
#include "raycast/kernel/order.h"

namespace nancast::cpu {

using BlockKernel = void (*)(const FrameData&, const FrameSettings&, Order, U32 block);

/// Writes `pixels` and `hits`.
BlockKernel frame_kernel(const Variant& variant, Show show);

/// Writes `hits`, and `occluded` when there are ao rays, with the watertight test in float.
BlockKernel visibility_kernel();

}  // namespace nancast::cpu
