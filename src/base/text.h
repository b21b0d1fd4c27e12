#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace nancast {

/// UTF-8 from a text file's bytes: drops a BOM, and converts UTF-16 of either byte order.
std::string decode_text(std::string bytes);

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
