#include "ptx/version.h"

#include <fmt/core.h>

#include <cstring>

namespace nancast::ptx {

std::string version_of_release(int release) {
    // The minor numbers go in step, except that CUDA 12.6 brought no PTX of its own.
    if (release >= 12060 && release < 13000) release -= 10;
    return fmt::format("{}.{}", release / 1000 - 4, release % 1000 / 10);
}

bool lower_version(Module& module, int release) {
    const std::string newest = version_of_release(release);
    if (strverscmp(module.version.c_str(), newest.c_str()) <= 0) return false;
    module.version = newest;
    return true;
}

}  // namespace nancast::ptx
