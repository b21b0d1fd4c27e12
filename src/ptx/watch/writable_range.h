// The GPU compiles this too.
#pragma once

#include <cstdint>

namespace nancast::ptx {

/// Memory that a confined kernel may write.
struct alignas(16) WritableRange {
    uint64_t begin, size;
    uint64_t stamps;  ///< The address of a 32-bit stamp for each word.
    uint64_t backup;  ///< That of a copy, or 0. The kernel doesn't use it.
};

}  // namespace nancast::ptx
