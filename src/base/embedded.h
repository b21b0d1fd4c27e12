#pragma once

#include <span>
#include <string_view>

#include "base/error.h"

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

inline std::string_view embedded_contents(EmbeddedFiles files, std::string_view name) {
    const EmbeddedFile* file = find_embedded(files, name);
    if (file == nullptr) fail("this program was built without {}", name);
    return file->contents;
}

}  // namespace nancast
