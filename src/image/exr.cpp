#include "image/exr.h"

#include <tinyexr.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "image/limits.h"

namespace nancast {
namespace {

/// Indices into the header's channels, in the order red, green, blue, alpha.
std::vector<int> shown_channels(const EXRHeader& header) {
    std::vector<int> shown;
    for (const std::string_view wanted : {"R", "G", "B", "A"}) {
        for (int i = 0; i < header.num_channels; ++i) {
            if (header.channels[i].name == wanted) shown.push_back(i);
        }
    }
    if (!shown.empty()) return shown;
    for (int i = 0; i < std::min(header.num_channels, 4); ++i) shown.push_back(i);
    return shown;
}

/// Copies a tile, or a whole image of scan lines. Its rows are `stride` values apart.
void copy_planes(const EXRHeader& header, unsigned char** planes, Rect part, int stride,
                 FloatImage& image) {
    const std::vector<int> shown = shown_channels(header);
    for (size_t channel = 0; channel < shown.size(); ++channel) {
        const auto* words = reinterpret_cast<const uint32_t*>(planes[shown[channel]]);
        const bool is_integer = header.pixel_types[shown[channel]] == TINYEXR_PIXELTYPE_UINT;
        for (int y = 0; y < part.height; ++y, words += stride) {
            for (int x = 0; x < part.width && image.contains(part.x + x, part.y + y); ++x) {
                image.at(part.x + x, part.y + y)[channel] =
                    is_integer ? static_cast<float>(words[x]) : std::bit_cast<float>(words[x]);
            }
        }
    }
}

}  // namespace

FloatImage decode_exr(std::string_view bytes, std::string_view name) {
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    const char* error = nullptr;
    const auto check = [&](int result) {
        const std::unique_ptr<const char, decltype(&FreeEXRErrorMessage)> owned(
            error, FreeEXRErrorMessage);
        if (result != TINYEXR_SUCCESS)
            fail("{}: cannot read the EXR image: {}", name, trim(error ? error : "it is damaged"));
    };
    EXRVersion version{};
    check(ParseEXRVersionFromMemory(&version, data, bytes.size()));
    if (version.multipart != 0 || version.non_image != 0)
        fail("{}: an EXR image with several parts or deep pixels is not read", name);
    EXRHeader header;
    InitEXRHeader(&header);
    const std::unique_ptr<EXRHeader, decltype(&FreeEXRHeader)> owned_header(&header, FreeEXRHeader);
    check(ParseEXRHeaderFromMemory(&header, &version, data, bytes.size(), &error));
    const EXRBox2i window = header.data_window;
    const Size size = checked_size(uint64_t(int64_t{window.max_x} - window.min_x + 1),
                                   uint64_t(int64_t{window.max_y} - window.min_y + 1), name);
    for (int& type : std::span(header.requested_pixel_types, size_t(header.num_channels))) {
        if (type == TINYEXR_PIXELTYPE_HALF) type = TINYEXR_PIXELTYPE_FLOAT;
    }
    EXRImage stored;
    InitEXRImage(&stored);
    check(LoadEXRImageFromMemory(&stored, &header, data, bytes.size(), &error));
    const std::unique_ptr<EXRImage, decltype(&FreeEXRImage)> owned_image(&stored, FreeEXRImage);

    FloatImage image{Image<Rgba>(size), shown_channels(header).size()};
    if (stored.images != nullptr)
        copy_planes(header, stored.images, {0, 0, size.width, size.height}, size.width, image);
    for (const EXRTile& tile : std::span(stored.tiles, size_t(stored.num_tiles))) {
        const Rect part{tile.offset_x * header.tile_size_x, tile.offset_y * header.tile_size_y,
                        tile.width, tile.height};
        copy_planes(header, tile.images, part, header.tile_size_x, image);
    }
    return image;
}

std::string encode_exr(const Samples& samples) {
    // The format wants a plane for each channel, in the alphabetical order of their names.
    const std::string_view names = samples.channels == 1 ? "Y" : "BGR";
    const size_t count = names.size(), area = samples.size.area();
    std::vector<EXRChannelInfo> infos(count);
    std::vector<int> types(count,
                           samples.are_integers ? TINYEXR_PIXELTYPE_UINT : TINYEXR_PIXELTYPE_FLOAT);
    std::vector<unsigned char> planes(4 * count * area);
    std::vector<unsigned char*> data(count);
    for (size_t plane = 0; plane < count; ++plane) {
        infos[plane].name[0] = names[plane];
        data[plane] = &planes[4 * plane * area];
        const size_t channel = count - 1 - plane;
        for (size_t i = 0; i < area; ++i) {
            std::memcpy(data[plane] + 4 * i, &samples.bytes[4 * (i * samples.channels + channel)],
                        4);
        }
    }

    EXRHeader header;
    InitEXRHeader(&header);
    header.num_channels = static_cast<int>(count);
    header.channels = infos.data();
    header.pixel_types = header.requested_pixel_types = types.data();
    header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;

    EXRImage image;
    InitEXRImage(&image);
    image.num_channels = header.num_channels;
    image.images = data.data();
    image.width = samples.size.width;
    image.height = samples.size.height;

    unsigned char* bytes = nullptr;
    const char* error = nullptr;
    const size_t length = SaveEXRImageToMemory(&image, &header, &bytes, &error);
    const std::unique_ptr<unsigned char, decltype(&std::free)> owned_bytes(bytes, std::free);
    const std::unique_ptr<const char, decltype(&FreeEXRErrorMessage)> owned_error(
        error, FreeEXRErrorMessage);
    if (length == 0) fail("cannot encode the EXR image: {}", error ? error : "out of memory");
    return {reinterpret_cast<const char*>(bytes), length};
}

}  // namespace nancast
