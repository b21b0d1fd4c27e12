// What an array of results holds, and when two of them are the same. The GPU compiles this too.
#pragma once

#include <cstring>

#include "base/same_float.h"

namespace nancast {

/// An element is so many 32-bit words, at most 32.
struct Layout {
    uint32_t words = 1;
    uint32_t floats = 1;  ///< Bit n is set if word n is a float.

    size_t bytes() const { return size_t{4} * words; }
    NANCAST_ANYWHERE bool is_float(uint32_t word) const { return (floats >> word & 1) != 0; }
};

/// Whether two elements are the same, where any NaN counts as any other.
NANCAST_ANYWHERE inline bool same_element(Layout layout, const void* a, const void* b) {
    for (uint32_t i = 0; i < layout.words; ++i) {
        uint32_t first = 0, second = 0;
        memcpy(&first, static_cast<const uint32_t*>(a) + i, 4);
        memcpy(&second, static_cast<const uint32_t*>(b) + i, 4);
        if (layout.is_float(i) ? !same_float(first, second) : first != second) return false;
    }
    return true;
}

/// Of two arrays in host memory.
inline uint64_t count_differing(Layout layout, const void* a, const void* b, size_t count) {
    uint64_t differing = 0;
    for (size_t at = 0; at < count * layout.bytes(); at += layout.bytes()) {
        differing += !same_element(layout, static_cast<const char*>(a) + at,
                                   static_cast<const char*>(b) + at);
    }
    return differing;
}

}  // namespace nancast
