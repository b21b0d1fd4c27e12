// The GPU compiles this too.
#pragma once

#include <cstdint>

namespace nancast::ptx {

/// Memory that a confined kernel may write.
struct alignas(16) WritableRange {
    uint64_t begin, size;
    uint64_t stamps;  ///< The address of a 32-bit stamp for each word.
    uint64_t backup;  ///< That of a copy, or 0. The kernel doesn't use it.
    bool is_host_visible = false;
};

/// The stamps that a confined kernel's threads left, and those that they are to have.
struct NewStamps {
    uint32_t first, count, lasting_first;
};

}  // namespace nancast::ptx
