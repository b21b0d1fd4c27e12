// The files on disk that a user's kernel includes. NVRTC can't list them.
#pragma once

#include "compile/source.h"

namespace nancast {

/// What follows "#word" on the line, if that is how it starts.
std::optional<std::string_view> after_directive(std::string_view line, std::string_view word);

/// The name in quotes or brackets that `text` starts with; else empty.
std::string_view header_name(std::string_view text);

/// Every file on disk that a name could mean in a file of the folder `beside`. The one that the
/// compiler takes comes first.
std::vector<Path> files_named(std::string_view name, const Path& beside, const UserKernel& kernel);

/// Every #include counts, even one that an #if leaves out.
struct Includes {
    std::vector<Path> files;
    std::vector<std::string> spellings;  ///< How those were named between the quotes or brackets.
    std::string digest;                  ///< Changes when any of the files does.
    bool complete = true;                ///< False if a macro names a file.
};

/// Never fails: what can't be read is left for the compiler to report.
Includes find_includes(const UserKernel& kernel);

}  // namespace nancast
