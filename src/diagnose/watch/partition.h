#pragma once

#include "diagnose/finding.h"

namespace nancast {

/// The elements of one launch that have one record. There are few, however many are flagged.
struct ElementGroup {
    ptx::Record record{};
    size_t launch = 0;
    uint64_t size = 0;
    uint32_t first = 0;
    ElementRange longest;  ///< Its longest run.

    // What the record turned out to mean.
    bool hidden = false, uninitialised = false;
    std::vector<size_t> findings;
};

/// What one pass recorded in a range of elements.
struct Partition {
    /// One group, with nothing recorded.
    explicit Partition(ElementRange range);
    /// `launch_ends` has the element after each launch's last.
    Partition(const RecordRuns& runs, ElementRange range, std::span<const uint32_t> launch_ends);

    std::vector<ElementGroup> groups;  ///< Launch by launch, and in each the largest first.
    std::vector<uint32_t> ends;        ///< Of each run.
    std::vector<uint32_t> group_of_run;
};

}  // namespace nancast
