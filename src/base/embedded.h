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

inline const EmbeddedFile* find_embedded(EmbeddedFiles files, std::string_view name) {
    for (const EmbeddedFile& file : files) {
        if (file.name == name) return &file;
    }
    return nullptr;
}

}  // namespace nancast
