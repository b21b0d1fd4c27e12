#include "base/embedded.h"

#include <algorithm>

#include "base/error.h"

namespace nancast {

const EmbeddedFile* find_embedded(EmbeddedFiles files, std::string_view name) {
    const auto found = std::ranges::find(files, name, &EmbeddedFile::name);
    return found == files.end() ? nullptr : &*found;
}

std::string_view embedded_contents(EmbeddedFiles files, std::string_view name) {
    const EmbeddedFile* file = find_embedded(files, name);
    if (file == nullptr) fail("this program was built without {}", name);
    return file->contents;
}

}  // namespace nancast
