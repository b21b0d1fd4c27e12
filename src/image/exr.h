#pragma once

#include <string>

#include "image/image.h"

namespace nancast {

/// An OpenEXR file that keeps every bit, of one channel (Y) or three (R, G and B). Integers are
/// stored unsigned, so -1 is 4294967295.
std::string encode_exr(const Samples& samples);

}  // namespace nancast
