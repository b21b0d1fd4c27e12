// Images that come from elsewhere: textures, and pictures to inspect.
#pragma once

#include <array>
#include <string>

#include "base/file.h"
#include "image/image.h"

namespace nancast {

using Rgba8 = std::array<uint8_t, 4>;
using Rgba = std::array<float, 4>;

/// Takes PNG, JPEG, BMP, TGA, GIF, PSD and PNM. `name` is for messages.
Image<Rgba8> decode_rgba8(std::string_view bytes, std::string_view name);

struct FloatImage : Image<Rgba> {
    size_t channels = 4;  ///< That the file has. The others are 0.
};

/// Whether the extension is .exr, .hdr or .npy.
bool holds_floats(const Path& file);

/// Whether the extension is one of those, or .png.
inline bool is_image_file(const Path& file) {
    return holds_floats(file) || extension_of(file) == ".png";
}

/// Takes .exr, .hdr and .npy, by the name's extension; an array of shape (H,W) or (H,W,C) for C up
/// to 4.
FloatImage decode_floats(std::string_view bytes, const Path& name);

}  // namespace nancast
