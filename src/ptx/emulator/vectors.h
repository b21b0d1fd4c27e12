#pragma once

#include "ptx/emulator/warp.h"

namespace nancast::ptx {

/// The vector handlers are compiled for AVX2 and FMA, and chosen only where those exist.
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

template <class Word>
[[gnu::noinline]] NANCAST_VECTOR_CODE const Operation* merge_results(Warp& warp,
                                                                     const Operation& operation) {
    for (uint32_t i = 0; i < operation.result_count; ++i) {
        const Word* values = warp.row<Word>(scratch_slot(i));
        blend(warp.row<Word>(operation.results[i]), warp.active(),
              [&](uint32_t lane) { return values[lane]; });
    }
    return &operation + 1;
}

/// Where a vector handler puts its results. It may write any lane, active or not: if the inactive
/// ones hold values that matter, it gets scratch rows, and `commit` merges those.
template <class Word>
class Destination {
public:
    Destination(Warp& warp, const Operation& operation)
        : warp_(warp), operation_(operation), merges_(operation.is_masked & warp.has_diverged()) {}

    Word* row(uint32_t result) const {
        return warp_.row<Word>(merges_ ? scratch_slot(result) : operation_.results[result]);
    }

    /// Gives the next operation.
    const Operation* commit() const {
        return merges_ ? merge_results<Word>(warp_, operation_) : &operation_ + 1;
    }

private:
    Warp& warp_;
    const Operation& operation_;
    bool merges_;
};

}  // namespace nancast::ptx
