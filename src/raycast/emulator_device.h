#pragma once

#include <memory>

#include "raycast/device.h"

namespace nancast {

/// Runs NVRTC's PTX on the CPU. Fails with ErrorKind::device if NVRTC is missing.
std::unique_ptr<Device> make_emulator_device();

}  // namespace nancast
