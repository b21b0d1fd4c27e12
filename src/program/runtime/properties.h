#pragma once

#include "program/runtime/api.h"

namespace nancast::program::runtime {

/// The limits of compute capability 9.0, without the features that the stand-in lacks.
const cudaDeviceProp& base_properties();

/// The same, with the architecture of the program's PTX if that is newer.
cudaDeviceProp properties_of(Device& device);

}  // namespace nancast::program::runtime
