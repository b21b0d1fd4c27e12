#pragma once

#include <vector>

#include "cuda/buffer.h"
#include "raycast/kernel/frame.h"

namespace nancast::gpu {

/// Looks through a frame's flags where it lies, so that only the findings cross the bus.
class Tally {
public:
    static constexpr size_t flag_count = 5;

    /// How many pixels have each bit of `flag`, the lowest first.
    std::vector<U32> count_flags(const Pixel* pixels, size_t area);

    /// The indices of the first `most` pixels with `flag::trouble`.
    std::vector<U32> list_troubled(const Pixel* pixels, size_t area, size_t most);

private:
    cuda::Buffer totals_, troubled_, scratch_;
};

}  // namespace nancast::gpu
