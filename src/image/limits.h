#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "image/image.h"

namespace nancast {

/// 16384 x 16384, in any shape.
constexpr uint64_t max_image_pixels = uint64_t{1} << 28;

/// Fails on an empty or oversized image. `source` starts the message: a path or an option.
inline Size checked_size(uint64_t width, uint64_t height, std::string_view source) {
    if (width == 0 || height == 0) fail("{}: a {}x{} image has no pixels", source, width, height);
    if (width > max_image_pixels / height) {
        fail("{}: {}x{} is past the limit of {} pixels", source, width, height,
             with_commas(max_image_pixels));
    }
    return {static_cast<int>(width), static_cast<int>(height)};
}

}  // namespace nancast
