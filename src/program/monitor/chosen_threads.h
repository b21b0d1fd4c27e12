// The threads that the watch must run, once a screen has said which ones matter.
#pragma once

#include "program/capture/capture.h"

namespace nancast::program {

/// The least that can run on its own, and be sure to end.
enum class RunUnit { thread, block, grid };

RunUnit run_unit_of(const ptx::Module& kernel);

/// As `WatchMemory::chosen` has them: the flagged threads, each with its unit. Empty if those are
/// most of the launch, which might then as well run whole.
std::vector<uint32_t> choose_threads(std::span<const FlaggedThread> flagged, RunUnit unit,
                                     uint32_t block_size, uint32_t threads);

}  // namespace nancast::program
