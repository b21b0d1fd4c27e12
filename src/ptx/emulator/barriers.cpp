// A block's sixteen barriers. As on a GPU, they count whole warps.
#include "ptx/emulator/handlers.h"

namespace nancast::ptx {
namespace {

void release(BlockState& block, Barrier& barrier) {
    for (Warp* warp : barrier.waiting) {
        const Operation& operation = *warp->barrier();
        const Instruction& instruction = *operation.instruction;
        const uint64_t result = instruction.has(Flag::popc)   ? barrier.votes
                                : instruction.has(Flag::and_) ? barrier.votes == barrier.voters
                                                              : barrier.votes > 0;
        for_lanes(warp->active(),
                  [&](uint32_t lane) { warp->write(operation.results[0], lane, result); });
        warp->pass_barrier();
    }
    barrier.reset();
    if (block.observer) block.observer->synchronise_block();
}

/// The sources are the barrier's number, perhaps a count of threads, and for .red a predicate.
const Operation* run_barrier(Warp& warp, const Operation& operation) {
    BlockState& block = warp.block();
    const auto source = [&](size_t i) {
        return warp.read(operation.sources[i], warp.first_active());
    };
    const bool reduces = operation.instruction->has(Flag::red);
    const bool waits = !operation.instruction->has(Flag::arrive);
    Barrier& barrier = block.barriers[source(0) % block.barriers.size()];
    const uint64_t threads = operation.source_count - reduces == 2 ? source(1) : 0;
    barrier.expected = threads == 0 ? block.warp_count() : (threads + warp_size - 1) / warp_size;
    if (reduces) {
        barrier.voters += std::popcount(warp.active());
        barrier.votes +=
            std::popcount(warp.lanes_where(operation.sources[operation.source_count - 1]));
    }
    if (waits) {
        warp.wait_at(operation);
        barrier.waiting.push_back(&warp);
    }
    if (++barrier.arrived >= barrier.expected) release(block, barrier);
    return waits ? nullptr : &operation + 1;
}

}  // namespace

Handler barrier_handler(const Operation& operation) {
    const Instruction& instruction = *operation.instruction;
    if (instruction.has(Flag::warp)) return Warp::run_nothing;
    const int given = operation.source_count - instruction.has(Flag::red);
    const bool fits =
        (given == 1 || given == 2) && !operation.sources[operation.source_count - 1].is_wide();
    return fits ? run_barrier : nullptr;
}

bool release_barriers_of_ended_warps(BlockState& block, uint64_t ended) {
    bool released = false;
    for (Barrier& barrier : block.barriers) {
        if (barrier.waiting.empty() || barrier.arrived + ended < barrier.expected) continue;
        release(block, barrier);
        released = true;
    }
    return released;
}

}  // namespace nancast::ptx
