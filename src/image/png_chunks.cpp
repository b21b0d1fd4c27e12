#include "image/png_chunks.h"

#include <libdeflate.h>

#include "base/bytes.h"
#include "base/error.h"
#include "image/deflate.h"
#include "image/limits.h"

namespace nancast {
namespace {

constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";
constexpr size_t chunk_overhead = 12;  // Length, type and CRC.

// The letters' case says: ancillary, private, and not to be copied to changed pixels.
// It holds a name, a NUL, the data's length in four bytes, and a zlib stream.
constexpr std::string_view data_chunk_type = "ncDT";

// After an iTXt keyword: not compressed, no language and no translated keyword.
constexpr std::string_view plain_text_flags{"\0\0\0\0", 4};

uint32_t load_big_endian(std::string_view bytes, size_t at) {
    return load_number<uint32_t>(bytes.data() + at, std::endian::big);
}

void append_chunk(std::string& png, std::string_view type, std::string_view key,
                  std::string_view value) {
    if (key.empty() || key.size() > 79 || key.find('\0') != std::string_view::npos) {
        fail("'{}' cannot name a part of a PNG file: it needs 1 to 79 characters", key);
    }
    append_number(png, static_cast<uint32_t>(key.size() + 1 + value.size()), std::endian::big);
    const size_t start = png.size();
    png.append(type).append(key).append(1, '\0').append(value);
    append_number(png, libdeflate_crc32(0, &png[start], png.size() - start), std::endian::big);
}

/// False if the chunk is one of ours and is malformed.
bool read_extra(std::string_view type, std::string_view body, PngExtras& extras) {
    const size_t key_end = body.find('\0');
    if (key_end == std::string_view::npos) return type != data_chunk_type;
    const std::string key(body.substr(0, key_end));
    const std::string_view value = body.substr(key_end + 1);
    if (type == "tEXt") {
        extras.text[key] = value;
    } else if (type == "iTXt" && value.starts_with(plain_text_flags)) {
        extras.text[key] = value.substr(plain_text_flags.size());
    } else if (type == data_chunk_type) {
        if (value.size() < 4) return false;
        auto data = zlib_expand(value.substr(4), load_big_endian(value, 0));
        if (!data) return false;
        extras.data[key] = std::move(*data);
    }
    return true;
}

}  // namespace

void add_png_extras(std::string& png, const PngExtras& extras) {
    std::string chunks;
    for (const auto& [key, text] : extras.text) {
        append_chunk(chunks, "iTXt", key, std::string(plain_text_flags) + text);
    }
    for (const auto& [key, data] : extras.data) {
        std::string value;
        append_number(value, static_cast<uint32_t>(data.size()), std::endian::big);
        append_chunk(chunks, data_chunk_type, key, value + zlib_compress(data));
    }
    png.insert(png.size() - chunk_overhead, chunks);
}

PngExtras read_png_chunks(std::string_view png, std::string_view name) {
    if (png.starts_with("version https://git-lfs")) {
        fail("{}: this is a Git LFS pointer, not the image; run `git lfs pull`", name);
    }
    if (!png.starts_with(png_signature)) fail("{}: not a PNG file", name);
    PngExtras extras;
    Size size;
    size_t least_pixel_bytes = 0;
    size_t compressed_bytes = 0;
    for (size_t at = png_signature.size();;) {
        const size_t left = png.size() - at;
        if (left < chunk_overhead || load_big_endian(png, at) > left - chunk_overhead) {
            fail("{}: byte {}: the PNG file is truncated", name, png.size());
        }
        const size_t length = load_big_endian(png, at);
        const std::string_view type = png.substr(at + 4, 4);
        const std::string_view body = png.substr(at + 8, length);
        if (libdeflate_crc32(0, &png[at + 4], length + 4) !=
            load_big_endian(png, at + 8 + length)) {
            fail("{}: byte {}: the PNG file is corrupt: a chunk fails its checksum", name, at);
        }
        if (at == png_signature.size()) {
            if (type != "IHDR" || length != 13) fail("{}: byte {}: no PNG header", name, at);
            size = checked_size(load_big_endian(body, 0), load_big_endian(body, 4), name);
            least_pixel_bytes = size.area() * static_cast<uint8_t>(body[8]) / 8;
        }
        if (type == "IEND") break;
        if (type == "IDAT") {
            compressed_bytes += length;
        } else if (!read_extra(type, body, extras)) {
            fail("{}: byte {}: the PNG file is corrupt: a data chunk is malformed", name, at);
        }
        at += chunk_overhead + length;
    }
    if (compressed_bytes == 0 || least_pixel_bytes > compressed_bytes * max_inflation) {
        fail("{}: the header promises {}x{} pixels, more than the file holds", name, size.width,
             size.height);
    }
    return extras;
}

}  // namespace nancast
