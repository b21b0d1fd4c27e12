#include "compile/example_files.h"

#include <utility>

#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "compile/identifiers.h"

namespace nancast {

EmbeddedFiles embedded_examples();

namespace {

/// Each run of lines in `fix` replaces its "-" lines with its "+" lines.
std::string with_fix(std::string text, std::string_view fix) {
    std::string before, after;
    for (const std::string_view line : split(fix, '\n')) {
        if (!line.empty()) {
            (line[0] == '-' ? before : after).append(line.substr(1)).append("\n");
        } else if (!before.empty()) {
            text = replace_all(text, std::exchange(before, {}), std::exchange(after, {}));
        }
    }
    return text;
}

}  // namespace

std::optional<std::string> example_text(std::string_view stem, std::string_view extension,
                                        bool is_fixed) {
    const EmbeddedFile* file =
        find_embedded(embedded_examples(), fmt::format("{}{}", stem, extension));
    if (file == nullptr) return std::nullopt;
    return with_fix(std::string(file->contents), is_fixed ? example_changes(stem) : "");
}

std::string_view example_changes(std::string_view stem) {
    const EmbeddedFile* file = find_embedded(embedded_examples(), fmt::format("{}.fix", stem));
    return file == nullptr ? "" : file->contents;
}

}  // namespace nancast
