#pragma once

#include <cstdint>
#include <string>

#include "image/image.h"
#include "raycast/kernel/vector.h"

namespace nancast {

/// OpenEXR files that keep every bit: float channels R, G and B; one float channel Y; or one
/// unsigned channel Y, in which -1 is 4294967295.
std::string encode_exr(const Image<Vec3>& image);
std::string encode_exr(const Image<float>& image);
std::string encode_exr(const Image<int32_t>& image);

}  // namespace nancast
