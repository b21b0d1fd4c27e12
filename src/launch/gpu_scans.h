#pragma once

#include "cuda/buffer.h"
#include "launch/layout.h"

namespace nancast {

/// Looks through arrays where they lie, on the GPU. A record is 16 bytes.
class GpuScans {
public:
    /// The index of each record that differs from the one before it, after 0.
    std::vector<uint32_t> run_starts(const void* records, size_t count);
    /// Copies the records at the indices that `run_starts` last gave into host memory.
    void gather(const void* records, void* target, size_t count);

    uint32_t count_differing(Layout layout, const void* a, const void* b, size_t count);

private:
    cuda::Buffer starts_, scratch_;
};

}  // namespace nancast
