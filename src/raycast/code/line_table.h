#pragma once

#include <string>
#include <string_view>

namespace nancast {

/// NVRTC puts the working folder before each relative name in the `.file` lines. This takes it off
/// again, so that files have the names that the user knows and a cached result holds in any folder.
std::string with_given_file_names(std::string_view ptx, const std::string& main_file);

}  // namespace nancast
