#include "image/exr.h"

#include <tinyexr.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace nancast {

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
