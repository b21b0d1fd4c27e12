// The files on disk that a user's kernel includes. NVRTC can't list them.
#pragma once

#include <string>
#include <vector>

#include "raycast/code/user_kernel.h"

namespace nancast {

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
