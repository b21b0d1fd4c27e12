#pragma once

#include <string>
#include <string_view>

#include "image/png.h"

namespace nancast {

/// Puts `extras` before the last chunk of a whole PNG file.
void add_png_extras(std::string& png, const PngExtras& extras);

/// Checks the signature, each chunk's length and CRC, and that the header promises no more
/// pixels than the file can hold.
PngExtras read_png_chunks(std::string_view png, std::string_view name);

}  // namespace nancast
