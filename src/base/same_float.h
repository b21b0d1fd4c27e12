// The two ways in which floats count as the same. `==` is neither: it finds a NaN unequal to
// itself, and takes -0 for 0.
#pragma once

#include <bit>
#include <cstdint>

#ifdef __CUDACC__
#define NANCAST_ANYWHERE __host__ __device__
#else
#define NANCAST_ANYWHERE
#endif

namespace nancast {

inline bool same_bits(float a, float b) {
    return std::bit_cast<uint32_t>(a) == std::bit_cast<uint32_t>(b);
}

/// The same bits, or both NaN: devices differ in a NaN's payload, and the watch writes to it.
NANCAST_ANYWHERE inline bool same_float(uint32_t a, uint32_t b) {
    constexpr uint32_t doubled_infinity = 0xff000000;
    return a == b || (a << 1 > doubled_infinity && b << 1 > doubled_infinity);
}

inline bool same_float(float a, float b) {
    return same_float(std::bit_cast<uint32_t>(a), std::bit_cast<uint32_t>(b));
}

}  // namespace nancast
