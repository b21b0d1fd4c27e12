#pragma once

#include "cuda/buffer.h"
#include "raycast/watching_device.h"

namespace nancast::gpu {

/// Boils a watched frame down where it lies, so that only the findings cross the bus.
class Compaction {
public:
    /// Fills `starts` and `records`.
    PatchedFrame runs_of(const WatchRecord* records, size_t area);

    U32 count_differing(const Pixel* first, const Pixel* second, size_t area);

private:
    cuda::Buffer count_, starts_, records_, scratch_;
};

}  // namespace nancast::gpu
