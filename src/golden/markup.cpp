#include "golden/markup.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace nancast {
namespace {

/// The bytes of the character that starts `text`, or 0 if XML 1.0 can't hold it.
size_t allowed_character_size(std::string_view text) {
    const auto lead = static_cast<uint8_t>(text[0]);
    if (lead < 0x80) return lead >= ' ' || lead == '\n' || lead == '\t' || lead == '\r' ? 1 : 0;
    const auto size = static_cast<size_t>(std::countl_one(lead));
    if (size < 2 || size > 4 || size > text.size()) return 0;
    uint32_t code = lead & (0xffU >> size);
    for (const char next : text.substr(1, size - 1)) {
        if ((next & 0xc0) != 0x80) return 0;
        code = code << 6 | static_cast<uint32_t>(next & 0x3f);
    }
    constexpr std::array<uint32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
    const bool is_character = (code < 0xd800 || code > 0xdfff) && code != 0xfffe && code != 0xffff;
    return code >= smallest[size] && code <= 0x10ffff && is_character ? size : 0;
}

}  // namespace

std::string escape_markup(std::string_view text) {
    constexpr std::string_view special = "<>&\"'";
    constexpr std::array<std::string_view, 5> entities{"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    std::string escaped;
    while (!text.empty()) {
        const size_t size = allowed_character_size(text), entity = special.find(text[0]);
        if (entity != std::string_view::npos) {
            escaped += entities[entity];
        } else {
            escaped += size == 0 ? "\uFFFD" : text.substr(0, size);
        }
        text.remove_prefix(std::max<size_t>(size, 1));
    }
    return escaped;
}

std::string png_data_url(std::string_view png) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string url = "data:image/png;base64,";
    for (size_t start = 0; start < png.size(); start += 3) {
        const std::string_view group = png.substr(start, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; ++i) {
            bits = bits << 8 | (i < group.size() ? static_cast<uint8_t>(group[i]) : 0U);
        }
        for (size_t i = 0; i < 4; ++i) {
            url += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63] : '=';
        }
    }
    return url;
}

}  // namespace nancast
