#pragma once

#include <optional>

#include "base/file.h"

namespace nancast::cuda {

/// The library's file, with links resolved. NANCAST_NVRTC, a file or a folder, ends the search.
/// Loads nothing unless only the system's loader knows where it is.
std::optional<Path> find_nvrtc();

/// Where it looked, and how to get the library.
std::string missing_nvrtc_message();

}  // namespace nancast::cuda
