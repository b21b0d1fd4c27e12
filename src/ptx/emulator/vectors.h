#pragma once

#include "ptx/emulator/warp.h"

namespace nancast::ptx {

/// The vector handlers are compiled for AVX2 and FMA, and chosen only where those exist. All that
/// they call is inlined, so their slow paths must be `noinline`.
#if defined(__x86_64__)
#define NANCAST_VECTOR_CODE __attribute__((target("avx2,fma,bmi"), flatten))
inline bool has_vector_unit() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi");
}
#else
#define NANCAST_VECTOR_CODE __attribute__((flatten))
inline bool has_vector_unit() {
    return true;
}
#endif

/// A loop over all lanes, none of which depends on another. It becomes straight vector code.
#if defined(__clang__)
#define NANCAST_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define NANCAST_INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 8")
#endif
#define NANCAST_ALL_LANES(lane) \
    NANCAST_INDEPENDENT for (uint32_t lane = 0; (lane) < warp_size; ++(lane))

/// A loop over the few registers of one operation.
#define NANCAST_UNROLLED _Pragma("GCC unroll 8")

template <class Word>
inline constexpr Row<Word> lane_bits = [] {
    Row<Word> bits{};
    for (uint32_t lane = 0; lane < warp_size; ++lane) bits.lanes[lane] = Word{1} << lane;
    return bits;
}();

/// All ones if `lane` is not among `lanes`, else 0.
template <class Word>
Word unless_among(uint32_t lanes, uint32_t lane) {
    return Word{0} - ((lanes & lane_bits<Word>.lanes[lane]) == 0);
}

/// Writes `value_of(lane)` to some lanes of a row, without a branch.
template <class Word>
void blend(Word* row, uint32_t lanes, auto value_of) {
    NANCAST_ALL_LANES(lane) {
        const Word kept = unless_among<Word>(lanes, lane);
        row[lane] = (row[lane] & kept) | (value_of(lane) & ~kept);
    }
}

/// A vector handler writes its results in every lane, active or not. This gives a handler that
/// leaves the inactive lanes as they were, if the operation needs that.
Handler masked(Operation& operation, Handler vector);

}  // namespace nancast::ptx
