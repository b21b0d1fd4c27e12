// How what one launch stored differs between two runs of a program.
#pragma once

#include "program/subject.h"

namespace nancast::program {

struct MemoryChanges {
    uint64_t differing = 0;  ///< Values, in any bit. NaNs are all alike, and so are pointers.
    /// By more than rounding, and not to or from a NaN. A very few in a large buffer don't count.
    uint64_t moved = 0;
    std::string example;  ///< Of those: "sums[3] is 0, not 1e-40, after launch 2 (add)".
};

/// Compares the words that either launch wrote. Both must have finished.
MemoryChanges memory_changes(const CaptureSubject& baseline, const SavedCapture& other);

}  // namespace nancast::program
