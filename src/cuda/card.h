// The machine's GPU, and whether this program can use it. Needs no CUDA headers.
#pragma once

#include <string>

#include "base/file.h"

namespace nancast::cuda {

inline constexpr const char* built_without_cuda =
    "this nancast was built without CUDA. Build it with -DNANCAST_CUDA=ON";

struct Card {
    std::string name;
    std::string arch;  ///< "sm_90"
};

/// The first visible GPU. Fails, with the reason and the remedy in one line, if there is none or
/// if the driver, this build or NVRTC doesn't support it.
const Card& card();

/// The newest CUDA release that the driver supports, where 12040 is 12.4. Fails without a driver.
int driver_release();

/// "12.4"
std::string release_name(int release);

/// After `card` has failed, whether the machine has an NVIDIA GPU all the same.
bool has_unusable_card(const Path& pci_devices = "/sys/bus/pci/devices");

}  // namespace nancast::cuda
