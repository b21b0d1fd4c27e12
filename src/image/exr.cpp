#include "image/exr.h"

#include <tinyexr.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace nancast {
namespace {

/// `channels` has one letter for each plane, in the alphabetical order that the format asks for.
std::string encode_exr_planes(Size size, std::string_view channels, int pixel_type,
                              const std::vector<const void*>& planes) {
    std::vector<EXRChannelInfo> infos(channels.size());
    std::vector<int> types(channels.size(), pixel_type);
    std::vector<unsigned char*> data(channels.size());
    for (size_t i = 0; i < channels.size(); ++i) {
        infos[i].name[0] = channels[i];
        data[i] = static_cast<unsigned char*>(const_cast<void*>(planes[i]));
    }

    EXRHeader header;
    InitEXRHeader(&header);
    header.num_channels = static_cast<int>(channels.size());
    header.channels = infos.data();
    header.pixel_types = header.requested_pixel_types = types.data();
    header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;

    EXRImage image;
    InitEXRImage(&image);
    image.num_channels = header.num_channels;
    image.images = data.data();
    image.width = size.width;
    image.height = size.height;

    unsigned char* bytes = nullptr;
    const char* error = nullptr;
    const size_t length = SaveEXRImageToMemory(&image, &header, &bytes, &error);
    const std::unique_ptr<unsigned char, decltype(&std::free)> owned_bytes(bytes, std::free);
    const std::unique_ptr<const char, decltype(&FreeEXRErrorMessage)> owned_error(
        error, FreeEXRErrorMessage);
    if (length == 0) fail("cannot encode the EXR image: {}", error ? error : "out of memory");
    return {reinterpret_cast<const char*>(bytes), length};
}

}  // namespace

std::string encode_exr(const Image<Vec3>& image) {
    const size_t area = image.size.area();
    std::vector<float> planes(3 * area);
    for (size_t i = 0; i < area; ++i) {
        planes[i] = image.pixels[i].z;
        planes[area + i] = image.pixels[i].y;
        planes[2 * area + i] = image.pixels[i].x;
    }
    return encode_exr_planes(image.size, "BGR", TINYEXR_PIXELTYPE_FLOAT,
                             {planes.data(), planes.data() + area, planes.data() + 2 * area});
}

std::string encode_exr(const Image<float>& image) {
    return encode_exr_planes(image.size, "Y", TINYEXR_PIXELTYPE_FLOAT, {image.pixels.data()});
}

std::string encode_exr(const Image<int32_t>& image) {
    return encode_exr_planes(image.size, "Y", TINYEXR_PIXELTYPE_UINT, {image.pixels.data()});
}

}  // namespace nancast
