#pragma once

#include "raycast/device.h"

namespace nancast {

/// The first visible GPU; fails with the reason if there is none. Also a StagedDevice and a
/// ResidentDevice.
std::unique_ptr<Device> make_gpu_device();

}  // namespace nancast
