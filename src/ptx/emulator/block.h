#pragma once

#include <deque>
#include <functional>

#include "ptx/emulator/warp.h"

namespace nancast::ptx {

/// Runs blocks of a launch, one at a time. Warps take turns in their order: each keeps the turn
/// until it ends, waits at a barrier, or seems to spin.
class BlockRunner {
public:
    /// Takes a warp through one turn, or gives false to abandon the block.
    using Turn = std::function<bool(Warp&)>;

    BlockRunner(const LaunchState& grid, BlockObserver* observer);
    BlockRunner(const BlockRunner&) = delete;
    BlockRunner& operator=(const BlockRunner&) = delete;

    /// False if the block was abandoned. After that or a Stop, the runner is of no more use.
    bool run(Dim3 index, const Turn& turn);

    /// Runs one thread as if its block had no other.
    void run_alone(const ThreadId& thread, const Turn& turn);

    std::string& printed() { return state_.printed; }

private:
    bool start(uint32_t number, uint32_t lanes, const Turn& turn);
    bool finish(const Turn& turn);

    BlockState state_;
    /// A warp that ends in its first turn leaves its memory to the next, which keeps it in cache.
    std::deque<Warp> warps_;
    std::vector<Warp*> unfinished_;
};

}  // namespace nancast::ptx
