#pragma once

#include <string>

#include "image/decode.h"

namespace nancast {

/// An OpenEXR file that keeps every bit, of one channel (Y) or three (R, G and B). Integers are
/// stored unsigned, so -1 is 4294967295.
std::string encode_exr(const Samples& samples);

/// The channels R, G, B and A of a file with one part; failing those, its first few.
FloatImage decode_exr(std::string_view bytes, std::string_view name);

}  // namespace nancast
