#pragma once

#include "ptx/emulator/warp.h"

namespace nancast::ptx {

// Each `_handler` function takes an operation whose slots are decoded. It gives the function that
// runs the operation, or null if it has none.

Handler arithmetic_handler(Operation& operation);
Handler memory_handler(Operation& operation);
Handler vector_arithmetic_handler(Operation& operation);
Handler vector_memory_handler(Operation& operation);
Handler barrier_handler(const Operation& operation);
Handler untyped_handler(const Operation& operation);
Handler clock_handler(const Operation& operation);
Handler texture_handler(const Operation& operation);

/// Whether the instruction is a hint, or waits for what is always done already.
bool changes_nothing(const Instruction& instruction);

// These take one lane at a time. The vector handlers leave their rare cases to them.
[[gnu::noinline]] const Operation* evaluate_by_lane(Warp& warp, const Operation& operation);
[[gnu::noinline]] const Operation* load_by_lane(Warp& warp, const Operation& operation);
[[gnu::noinline]] const Operation* store_by_lane(Warp& warp, const Operation& operation);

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

}  // namespace nancast::ptx
