#pragma once

#include "program/runtime/registry.h"

namespace nancast::program::runtime {

const ptx::Function& function_of(Kernel& kernel);

/// Worked out from the kernel's PTX, and then changed by cudaFuncSetAttribute.
cudaFuncAttributes& attributes_of(Kernel& kernel);

}  // namespace nancast::program::runtime
