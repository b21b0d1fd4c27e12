#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nancast {

/// Whether the bytes start with a byte-order mark of UTF-16.
bool is_utf16(std::string_view bytes);

/// The text of a file, as UTF-8. Only a byte-order mark decides the encoding: a file without one
/// is returned as it is. `name` is for messages.
std::string decode_text(std::string bytes, std::string_view name);

/// Changes only ASCII letters, so that the result doesn't depend on the locale.
std::string to_lower(std::string_view text);

std::string_view trim(std::string_view text);

/// Keeps empty pieces: n separators give n + 1 pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// Returns nothing unless all of `text` is a number that fits the type.
template <class Number>
std::optional<Number> text_as(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// 1234567 as "1,234,567".
std::string with_commas(uint64_t number);

/// "1 pixel", "1,200 pixels". `plural` is for nouns that don't just take an s.
std::string counted(uint64_t number, std::string_view noun, std::string_view plural = {});

/// One word for a POSIX shell, quoted only where needed.
std::string shell_quote(std::string_view word);

/// A piece of a file, fit for a one-line message: in quotes, cut short, and with every byte
/// that is not printable ASCII as \xNN.
std::string quoted_excerpt(std::string_view bytes);

}  // namespace nancast
