#include "cli/devices.h"

#include "raycast/cpu/cpu_device.h"
#include "raycast/emulator_device.h"
#include "raycast/gpu/gpu_device.h"

namespace nancast {

std::unique_ptr<Device> make_device(DeviceKind kind) {
    if (kind == DeviceKind::cpu) return make_cpu_device();
    return kind == DeviceKind::gpu ? make_gpu_device() : make_emulator_device();
}

}  // namespace nancast
