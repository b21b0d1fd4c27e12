// Names in C++ source text.
#pragma once

#include <string>
#include <string_view>

namespace nancast {

/// Empty if `text` doesn't start with one.
std::string_view leading_identifier(std::string_view text);

/// Where `word` first stands as a whole identifier, from `start` on; else npos.
size_t find_identifier(std::string_view text, std::string_view word, size_t start = 0);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

}  // namespace nancast
