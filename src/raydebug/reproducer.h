#pragma once

#include <string>

#include "raycast/device.h"

namespace nancast {

/// One CUDA file that needs only nvcc: the user's code, the pixel's ray, the triangles that it
/// needs, and a `main` that prints the pixel's values and bits. `file_name` is for the nvcc command
/// at its top.
std::string reproducer_source(Device& device, const Job& job, PixelPosition pixel,
                              const std::string& file_name);

}  // namespace nancast
