#include "image/png.h"

#include <libdeflate.h>
#include <stb/stb_image.h>

#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>

#include "base/error.h"
#include "image/deflate.h"
#include "image/limits.h"
#include "image/png_chunks.h"

namespace {

// stb's own compressor is several times slower than libdeflate, and its files are larger.
unsigned char* compress_for_stb(unsigned char* data, int size, int* stream_size, int /*level*/) {
    const std::string stream =
        nancast::zlib_compress({reinterpret_cast<const char*>(data), static_cast<size_t>(size)});
    auto* copy = static_cast<unsigned char*>(std::malloc(stream.size()));
    if (copy != nullptr) std::copy(stream.begin(), stream.end(), copy);
    *stream_size = static_cast<int>(stream.size());
    return copy;
}

}  // namespace

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS compress_for_stb
#define STBIW_CRC32(data, size) libdeflate_crc32(0, data, size)
#include <stb/stb_image_write.h>

namespace nancast {

static_assert(sizeof(Rgb8) == 3);

std::string encode_png(const Image<Rgb8>& image, const PngExtras& extras) {
    const Size size = checked_size(static_cast<uint64_t>(image.size.width),
                                   static_cast<uint64_t>(image.size.height), "PNG");
    // Filter 2, "up", alone: trying all five on each row costs more than compressing does.
    [[maybe_unused]] static const int filter = stbi_write_force_png_filter = 2;
    int length = 0;
    const std::unique_ptr<unsigned char, decltype(&std::free)> bytes(
        stbi_write_png_to_mem(reinterpret_cast<const unsigned char*>(image.pixels.data()), 0,
                              size.width, size.height, 3, &length),
        std::free);
    if (!bytes) throw std::bad_alloc();
    std::string png(reinterpret_cast<const char*>(bytes.get()), static_cast<size_t>(length));
    add_png_extras(png, extras);
    return png;
}

Png decode_png(std::string_view bytes, std::string_view name) {
    if (bytes.size() > std::numeric_limits<int>::max()) fail("{}: a PNG file of over 2 GB", name);
    Png png{{}, read_png_chunks(bytes, name)};
    Size size;
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
        stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                              static_cast<int>(bytes.size()), &size.width, &size.height, nullptr,
                              3),
        stbi_image_free);
    if (!pixels) fail("{}: the PNG file is corrupt: its pixels cannot be decoded", name);
    const auto* first = reinterpret_cast<const Rgb8*>(pixels.get());
    png.image.size = size;
    png.image.pixels.assign(first, first + size.area());
    return png;
}

Png read_png(const Path& path) {
    return decode_png(read_file(path), path.string());
}

}  // namespace nancast
