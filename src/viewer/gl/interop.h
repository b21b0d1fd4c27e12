#pragma once

#include "raycast/kernel/platform.h"

struct CUgraphicsResource_st;

namespace nancast::viewer {

/// A GL buffer that CUDA may write. Use it on the thread whose GL context owns the buffer.
/// Each call fails with the driver's reason.
class SharedBuffer {
public:
    explicit SharedBuffer(unsigned buffer);
    SharedBuffer(const SharedBuffer&) = delete;
    SharedBuffer& operator=(const SharedBuffer&) = delete;
    ~SharedBuffer();

    /// The buffer's address in the primary context. GL must leave it alone until `unmap`.
    U64 map();
    void unmap();

    /// Once it is, CUDA never gives up a buffer.
    static bool is_gpu_lost();

private:
    [[maybe_unused]] CUgraphicsResource_st* resource_ = nullptr;
};

}  // namespace nancast::viewer
