#include "golden/markup.h"

#include <utf8.h>
extern "C" {
#include <b64/cencode.h>
}

#include <array>

namespace nancast {

std::string escape_markup(std::string_view text) {
    constexpr std::u32string_view special = U"<>&\"'";
    constexpr std::array<std::string_view, 5> entities{"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    std::string escaped;
    for (const char32_t c : utf8::utf8to32(utf8::replace_invalid(text))) {
        const bool is_control = c < ' ' && c != '\n' && c != '\t' && c != '\r';
        if (const size_t entity = special.find(c); entity < entities.size()) {
            escaped += entities[entity];
        } else {
            utf8::append(is_control || c == 0xfffe || c == 0xffff ? U'\uFFFD' : c, escaped);
        }
    }
    return escaped;
}

std::string png_data_url(std::string_view png) {
    std::string digits(2 * png.size() + 8, '\0');
    base64_encodestate state;
    base64_init_encodestate(&state);
    auto size = size_t(base64_encode_block(png.data(), int(png.size()), digits.data(), &state));
    size += size_t(base64_encode_blockend(&digits[size], &state));
    digits.resize(size);
    std::erase(digits, '\n');  // The library breaks its output into lines.
    return "data:image/png;base64," + digits;
}

}  // namespace nancast
