// The threads that the watch must run, once a screen has said which ones matter.
#pragma once

#include "program/capture/capture.h"

namespace nancast::program {

/// The least that can run on its own, and be sure to end.
enum class RunUnit { thread, block, grid };

RunUnit run_unit_of(const ptx::Module& kernel);

constexpr size_t most_chosen_blocks = 1 << 15;

/// A launch of one row of blocks, which stands for a part of a real one.
struct ChosenThreads {
    std::vector<ptx::ChosenBlock> blocks;
    ptx::Dim3 block_size;
};

/// The flagged threads, each with its unit. It has no block if those are most of the launch, which
/// might then as well run whole.
ChosenThreads choose_threads(std::span<const FlaggedThread> flagged, RunUnit unit, ptx::Dim3 grid,
                             ptx::Dim3 block);

}  // namespace nancast::program
