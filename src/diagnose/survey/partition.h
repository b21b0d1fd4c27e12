#pragma once

#include <vector>

#include "raycast/watching_device.h"

namespace nancast {

/// The pixels [begin, end), by index.
struct PixelRange {
    U32 begin = 0, end = 0;
};

/// The pixels with one record. There are few, however many pixels are flagged.
struct PixelGroup {
    WatchRecord record{};
    uint64_t pixels = 0;
    PixelRange longest;  ///< Its middle makes an example that is clear of the group's edge.

    // What the record turned out to mean.
    U32 flags = 0;
    std::vector<size_t> findings;

    U32 example() const { return longest.begin + (longest.end - longest.begin - 1) / 2; }
};

/// What one pass recorded in a range of pixels.
struct Partition {
    /// One group, with nothing recorded.
    explicit Partition(PixelRange range);
    Partition(const PatchedFrame& frame, PixelRange range);

    std::vector<PixelGroup> groups;  ///< The largest first.
    std::vector<U32> ends;           ///< Of each run.
    std::vector<U32> group_of_run;
};

}  // namespace nancast
