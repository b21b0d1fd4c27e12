#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace nancast {

/// No deflate stream grows by more than this factor.
constexpr size_t max_inflation = 1032;

/// A zlib stream, made for speed.
std::string zlib_compress(std::string_view bytes);

/// Nothing unless `stream` is whole and holds exactly `size` bytes.
std::optional<std::string> zlib_expand(std::string_view stream, size_t size);

}  // namespace nancast
