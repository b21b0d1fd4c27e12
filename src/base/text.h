#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace nancast {

/// Whether the bytes start with a byte-order mark of UTF-16.
bool is_utf16(std::string_view bytes);

/// The text of a file, as UTF-8. Only a byte-order mark decides the encoding: a file without one
/// is returned as it is. `name` is for messages.
std::string decode_text(std::string bytes, std::string_view name);

/// ASCII only, so that the locale has no say.
std::string to_lower(std::string_view text);

std::string_view trim(std::string_view text);

/// Keeps empty pieces: n separators give n + 1 pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// 1234567 as "1,234,567".
std::string with_commas(uint64_t number);

/// "1 pixel", "1,200 pixels". `plural` is for nouns that don't just take an s.
std::string counted(uint64_t number, std::string_view noun, std::string_view plural = {});

/// One word for a POSIX shell, quoted only where needed.
std::string shell_quote(std::string_view word);

}  // namespace nancast
