#pragma once

#include "ptx/module.h"

namespace nancast::ptx {

/// The newest PTX that the driver of a CUDA release reads, which is also what its compiler writes:
/// "8.4" for 12040.
std::string version_of_release(int release);

/// A driver refuses PTX by its version number, though little code needs a new version's features.
/// This gives the module a number that the release reads, and says whether it had a later one.
bool lower_version(Module& module, int release);

}  // namespace nancast::ptx
