#pragma once

#include "ptx/emulator/warp.h"

namespace nancast::ptx {

// Each `_handler` function takes an operation whose slots are decoded. It gives the function that
// runs the operation, or null if it has none.

Handler arithmetic_handler(const Operation& operation);
Handler memory_handler(Operation& operation);
Handler barrier_handler(const Operation& operation);
Handler untyped_handler(const Operation& operation);
Handler clock_handler(const Operation& operation);
Handler texture_handler(const Operation& operation);

/// Whether the instruction is a hint, or waits for what is always done already.
bool changes_nothing(const Instruction& instruction);

const Operation* run_fence(Warp& warp, const Operation& operation);

/// For Step::texels. Stops the launch where the operation would.
std::vector<Extent> texels_touched(Warp& warp, const Operation& operation, uint32_t lane);

/// Shuffles, votes and barriers.
Handler collective_handler(const Operation& operation);

/// The lane whose value a shuffle gives to `lane`.
uint32_t shuffle_source(const Warp& warp, const Operation& shuffle, uint32_t lane);

/// Releases each barrier that waits only for warps that have ended. False if there is none.
bool release_barriers_of_ended_warps(BlockState& block, uint64_t ended);

/// Runs vprintf, __assertfail and the like for some lanes.
void call_external(Warp& warp, const Operation& call, const Function& callee, uint32_t lanes);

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

/// A loop over all lanes, none of which depends on another.
#if defined(__clang__)
#define NANCAST_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define NANCAST_INDEPENDENT _Pragma("GCC ivdep")
#endif
#define NANCAST_ALL_LANES(lane) \
    NANCAST_INDEPENDENT for (uint32_t lane = 0; (lane) < warp_size; ++(lane))

/// Writes a lane, without a branch, if its word of Warp::active_words says so.
template <class Word>
void blend_lane(Word& to, int32_t active, Word value) {
    const auto mask = static_cast<Word>(static_cast<std::make_signed_t<Word>>(active));
    to = (value & mask) | (to & ~mask);
}

}  // namespace nancast::ptx
