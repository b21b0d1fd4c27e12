#include "image/decode.h"

#include <fmt/ranges.h>
#include <stb/stb_image.h>

#include <climits>
#include <cstring>
#include <memory>

#include "image/exr.h"
#include "image/limits.h"
#include "image/npy.h"

namespace nancast {
namespace {

template <class Texel, class Load>
Image<Texel> decode_with_stb(std::string_view bytes, std::string_view name, const Load& load) {
    if (bytes.size() > INT_MAX) fail("{}: an image file of over 2 GB", name);
    const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
    Size size;
    if (stbi_info_from_memory(data, int(bytes.size()), &size.width, &size.height, nullptr) == 0)
        fail("{} is damaged, or no PNG, JPEG, BMP, TGA, GIF or HDR image", name);
    checked_size(uint32_t(size.width), uint32_t(size.height), name);
    const std::unique_ptr<void, decltype(&stbi_image_free)> texels(
        load(data, int(bytes.size()), &size.width, &size.height, nullptr, 4), stbi_image_free);
    if (!texels) fail("{} is damaged: its pixels cannot be decoded", name);
    Image<Texel> image(size);
    std::memcpy(image.pixels.data(), texels.get(), size.area() * sizeof(Texel));
    return image;
}

FloatImage decode_npy_image(std::string_view bytes, std::string_view name) {
    const NpyNumbers numbers = numbers_of(parse_npy(bytes, name), name);
    const std::vector<uint64_t>& shape = numbers.shape;
    const size_t channels = shape.size() == 3 ? shape[2] : 1;
    if (shape.size() < 2 || shape.size() > 3 || channels < 1 || channels > 4) {
        fail("{}: the shape is ({}); an image needs (H,W), or (H,W,C) for C up to 4", name,
             fmt::join(shape, ","));
    }
    FloatImage image{Image<Rgba>(checked_size(shape[1], shape[0], name)), channels};
    for (size_t i = 0; i < numbers.count(); ++i)
        image.pixels[i / channels][i % channels] = numbers.as_float(i);
    return image;
}

}  // namespace

Image<Rgba8> decode_rgba8(std::string_view bytes, std::string_view name) {
    return decode_with_stb<Rgba8>(bytes, name, stbi_load_from_memory);
}

bool holds_floats(const Path& file) {
    const std::string extension = extension_of(file);
    return extension == ".exr" || extension == ".hdr" || extension == ".npy";
}

FloatImage decode_floats(std::string_view bytes, const Path& name) {
    const std::string extension = extension_of(name);
    if (extension == ".npy") return decode_npy_image(bytes, name.native());
    if (extension == ".exr") return decode_exr(bytes, name.native());
    return {decode_with_stb<Rgba>(bytes, name.native(), stbi_loadf_from_memory)};
}

}  // namespace nancast
