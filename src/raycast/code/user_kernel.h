#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace nancast {

/// The user's own code, or an example's.
struct UserKernel {
    std::string name;  ///< The path as the user gave it; messages and line tables use this.
    std::string text;  ///< UTF-8.
    bool on_disk = true;
    std::vector<Path> include_folders;
    std::vector<std::string> defines;  ///< NAME or NAME=VALUE.
};

}  // namespace nancast
