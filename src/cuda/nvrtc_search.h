#pragma once

#include <vector>

#include "base/file.h"

namespace nancast::cuda {

/// The folders in which a CUDA Toolkit may be installed, the likeliest first. They need not exist.
std::vector<Path> usual_toolkits();

/// Each NVRTC 12 or 13 on this machine, with links resolved, in the order of docs/cards.md.
/// NANCAST_NVRTC, a file or a folder, takes the place of the search. Nothing is loaded, unless
/// only the system's loader knows of a library.
std::vector<Path> find_nvrtcs();

/// How to install the NVRTC of a CUDA release, where 12040 is 12.4.
std::string nvrtc_advice(int release);

/// Why `find_nvrtcs` found none, and how to get that of `release`.
std::string missing_nvrtc_message(int release);

}  // namespace nancast::cuda
