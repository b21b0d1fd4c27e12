#pragma once

#include "raycast/device.h"

namespace nancast {

/// The built-in kernel, built by the host compiler, on all cores. Also a StagedDevice.
std::unique_ptr<Device> make_cpu_device();

}  // namespace nancast
