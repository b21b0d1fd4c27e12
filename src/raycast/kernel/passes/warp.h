// Work shared between a warp's lanes. Every lane must take part.
#pragma once

#include "raycast/kernel/frame.h"

#define NANCAST_DEVICE __device__ __forceinline__

namespace nancast::warp {

constexpr U32 size = 32;
constexpr U32 everyone = 0xffffffffU;

NANCAST_DEVICE U32 lane() {
    return threadIdx.x % size;
}
NANCAST_DEVICE U32 vote(bool yes) {
    return __ballot_sync(everyone, yes);
}
NANCAST_DEVICE U32 count_below(U32 voters) {
    return __popc(voters & ((1U << lane()) - 1));
}

template <class T>
NANCAST_DEVICE T from_lane(U32 source, T value) {
    return __shfl_sync(everyone, value, source);
}
NANCAST_DEVICE Vec3 from_lane(U32 source, Vec3 value) {
    return {from_lane(source, value.x), from_lane(source, value.y), from_lane(source, value.z)};
}

NANCAST_DEVICE int largest(int value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(everyone, value);
#else
    for (U32 step = 1; step < size; step *= 2)
        value = max(value, __shfl_xor_sync(everyone, value, step));
    return value;
#endif
}

/// The least box that holds every lane's point.
NANCAST_DEVICE Box bounds(Vec3 point) {
    // With a negative float's other bits flipped, all floats sort as integers do.
    const auto flipped = [](int bits) { return bits ^ (bits >> 31 & 0x7fffffff); };
    Box box;
    NANCAST_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const int own = flipped(__float_as_int(point[axis]));
        box.min[axis] = __int_as_float(flipped(~largest(~own)));
        box.max[axis] = __int_as_float(flipped(largest(own)));
    }
    return box;
}

/// The sum of `value` over the lanes before this one.
NANCAST_DEVICE U32 sum_below(U32 value) {
    U32 sum = value;
    for (U32 step = 1; step < size; step *= 2) {
        const U32 earlier = __shfl_up_sync(everyone, sum, step);
        if (lane() >= step) sum += earlier;
    }
    return sum - value;
}

/// Bit j of lane i becomes bit i of lane j.
NANCAST_DEVICE U32 transpose(U32 bits) {
    bits = __byte_perm(bits, __shfl_xor_sync(everyone, bits, 16), lane() & 16 ? 0x3276 : 0x5410);
    bits = __byte_perm(bits, __shfl_xor_sync(everyone, bits, 8), lane() & 8 ? 0x3715 : 0x6240);
    NANCAST_UNROLL
    for (U32 step = 4; step > 0; step /= 2) {
        const U32 low_halves = 0xffffffffU / ((1U << step) + 1);
        const U32 kept = lane() & step ? ~low_halves : low_halves;
        const U32 other = __shfl_xor_sync(everyone, bits, step);
        bits = (bits & kept) |
               (__funnelshift_l(other, other, lane() & step ? 32 - step : step) & ~kept);
    }
    return bits;
}

/// Within one unit in the last place, which the boxes' margins allow for.
NANCAST_DEVICE float rough_reciprocal(float value) {
    float result;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
    return result;
}

}  // namespace nancast::warp

namespace nancast {

/// Clears the highest bit that is set, and returns its number.
NANCAST_DEVICE U32 take_last_bit(U32& bits) {
    const U32 last = 31 - __clz(bits);
    bits ^= 1U << last;
    return last;
}

}  // namespace nancast
