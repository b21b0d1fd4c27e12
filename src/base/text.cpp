#include "base/text.h"

#include <fmt/core.h>

namespace nancast {
namespace {

void append_utf8(std::string& text, uint32_t code) {
    const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    constexpr uint32_t leading_marks[] = {0, 0xc0, 0xe0, 0xf0};
    text += static_cast<char>(leading_marks[trailing] | code >> (6 * trailing));
    for (int i = trailing - 1; i >= 0; --i) {
        text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
    }
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit = [&](size_t at) -> uint32_t {
        if (at + 1 >= bytes.size()) return 0xfffd;
        const uint32_t first = static_cast<uint8_t>(bytes[at]);
        const uint32_t second = static_cast<uint8_t>(bytes[at + 1]);
        return big_endian ? first << 8 | second : second << 8 | first;
    };
    std::string text;
    for (size_t at = 0; at < bytes.size(); at += 2) {
        uint32_t code = unit(at);
        if ((code & 0xfc00) == 0xd800 && (unit(at + 2) & 0xfc00) == 0xdc00) {
            at += 2;
            code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
        }
        append_utf8(text, (code & ~0x7ffU) == 0xd800 ? 0xfffd : code);
    }
    return text;
}

}  // namespace

std::string decode_text(std::string bytes) {
    const std::string_view view = bytes;
    if (view.starts_with("\xef\xbb\xbf")) return bytes.substr(3);
    if (view.starts_with("\xff\xfe")) return from_utf16(view.substr(2), false);
    if (view.starts_with("\xfe\xff")) return from_utf16(view.substr(2), true);
    // With no BOM, UTF-16 shows as a NUL in every other byte of the first ASCII characters.
    if (view.size() >= 4) {
        if (view[0] && !view[1] && view[2] && !view[3]) return from_utf16(view, false);
        if (!view[0] && view[1] && !view[2] && view[3]) return from_utf16(view, true);
    }
    return bytes;
}

std::string to_lower(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (size_t end; (end = text.find(separator)) != std::string_view::npos;) {
        pieces.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    pieces.push_back(text);
    return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
    std::string joined;
    for (const std::string& piece : pieces) {
        if (&piece != pieces.data()) joined += separator;
        joined += piece;
    }
    return joined;
}

std::string with_commas(uint64_t number) {
    if (number < 1000) return std::to_string(number);
    return fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string counted(uint64_t number, std::string_view noun, std::string_view plural) {
    if (number != 1 && !plural.empty()) return fmt::format("{} {}", with_commas(number), plural);
    return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string shell_quote(std::string_view word) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) {
        return std::string(word);
    }
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    return quoted + "'";
}

}  // namespace nancast
