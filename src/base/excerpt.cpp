#include "base/excerpt.h"

#include <fmt/core.h>

namespace nancast {

std::string quoted_excerpt(std::string_view bytes) {
    constexpr size_t longest = 60;
    std::string text = "'";
    for (const char c : bytes.substr(0, longest)) {
        const bool printable = c >= ' ' && c <= '~';
        text += printable ? std::string(1, c) : fmt::format("\\x{:02x}", c & 0xff);
    }
    return text + (bytes.size() > longest ? "...'" : "'");
}

}  // namespace nancast
