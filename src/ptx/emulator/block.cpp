#include "ptx/emulator/block.h"

#include <algorithm>

#include "ptx/emulator/handlers.h"

namespace nancast::ptx {

BlockRunner::BlockRunner(const LaunchState& grid, BlockObserver* observer) : state_(grid) {
    state_.observer = observer;
}

bool BlockRunner::run(Dim3 index, const Turn& turn) {
    state_.index = index;
    std::ranges::fill(state_.shared_bytes, std::byte{0});
    for (Barrier& barrier : state_.barriers) barrier.reset();
    const auto threads = static_cast<uint32_t>(volume(state_.launch.block));
    for (uint32_t number = 0; number < state_.warp_count(); ++number) {
        if (!start(number, static_cast<uint32_t>(low_bits(~0U, threads - number * warp_size)),
                   turn))
            return false;
    }
    return finish(turn);
}

void BlockRunner::run_alone(const ThreadId& thread, const Turn& turn) {
    state_.index = thread.block;
    const auto index = static_cast<uint32_t>(linear_index(thread.thread, state_.launch.block));
    if (start(index / warp_size, 1U << (index % warp_size), turn)) finish(turn);
}

bool BlockRunner::start(uint32_t number, uint32_t lanes, const Turn& turn) {
    if (warps_.size() == unfinished_.size()) warps_.emplace_back(state_);
    Warp& warp = warps_[unfinished_.size()];
    warp.start(number, lanes);
    if (!turn(warp)) return false;
    if (!warp.has_ended()) unfinished_.push_back(&warp);
    return true;
}

bool BlockRunner::finish(const Turn& turn) {
    while (!unfinished_.empty()) {
        bool any_ran = false;
        for (Warp* warp : unfinished_) {
            if (!warp->wake()) continue;
            if (!turn(*warp)) return false;
            any_ran = true;
        }
        std::erase_if(unfinished_, [](const Warp* warp) { return warp->has_ended(); });
        const uint64_t ended = state_.warp_count() - unfinished_.size();
        if (release_barriers_of_ended_warps(state_, ended) || any_ran) continue;
        const Warp& stuck = *unfinished_[0];
        stuck.stop(Stop::Kind::endless_loop, *stuck.barrier(), stuck.first_active(),
                   "threads wait at a barrier for others that wait at another");
    }
    return true;
}

}  // namespace nancast::ptx
