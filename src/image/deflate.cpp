#include "image/deflate.h"

#include <libdeflate.h>

#include <memory>
#include <new>

namespace nancast {

std::string zlib_compress(std::string_view bytes) {
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(1), libdeflate_free_compressor);
    if (!compressor) throw std::bad_alloc();
    const size_t room = libdeflate_zlib_compress_bound(compressor.get(), bytes.size());
    // Left unwritten, so that only the pages in use are ever touched.
    const auto stream = std::make_unique_for_overwrite<char[]>(room);
    return {stream.get(), libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(),
                                                   stream.get(), room)};
}

std::optional<std::string> zlib_expand(std::string_view stream, size_t size) {
    if (size / max_inflation > stream.size()) return std::nullopt;
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)>
        decompressor(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!decompressor) throw std::bad_alloc();
    std::string bytes(size, '\0');
    const auto result = libdeflate_zlib_decompress(decompressor.get(), stream.data(), stream.size(),
                                                   bytes.data(), size, nullptr);
    if (result != LIBDEFLATE_SUCCESS) return std::nullopt;
    return bytes;
}

}  // namespace nancast
