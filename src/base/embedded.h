#pragma once

#include <span>
#include <string_view>

namespace nancast {

/// A file compiled into the program by `nancast_embed`. A NUL follows each view.
struct EmbeddedFile {
    std::string_view name;
    std::string_view contents;
};

using EmbeddedFiles = std::span<const EmbeddedFile>;

/// Null if there is none of that name.
const EmbeddedFile* find_embedded(EmbeddedFiles files, std::string_view name);

std::string_view embedded_contents(EmbeddedFiles files, std::string_view name);

}  // namespace nancast
