#pragma once

#include "program/runtime/device.h"

namespace nancast::program::runtime {

/// Runs a launch in the emulator, through the monitor. A kernel's fault is no error of the launch:
/// as on a GPU, the calls after it return that.
void launch_kernel(Device& device, const void* host_function, const cudaLaunchConfig_t& shape,
                   void** arguments);

}  // namespace nancast::program::runtime
