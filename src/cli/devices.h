#pragma once

#include "raycast/device.h"

namespace nancast {

/// The program's DeviceFactory.
std::unique_ptr<Device> make_device(DeviceKind kind);

}  // namespace nancast
