#pragma once

#include <memory>
#include <string>

#include "kernel/frame.h"
#include "viewer/gl/interop.h"

namespace nancast::viewer {

/// Where any thread may write pixels: exactly one member is set.
struct PixelTarget {
    U64 on_gpu = 0;
    Pixel* on_host = nullptr;
};

/// The PBO through which every picture reaches the screen.
class PixelBuffer {
public:
    PixelBuffer();
    PixelBuffer(const PixelBuffer&) = delete;
    PixelBuffer& operator=(const PixelBuffer&) = delete;
    ~PixelBuffer();

    /// Room for `pixels`, until `unmap`. Where CUDA can't have the buffer, the target is on the
    /// host, now and from then on, and `interop_failure` says why.
    PixelTarget map(size_t pixels, bool for_cuda);
    void unmap();

    /// In place of `unmap`, when CUDA is past giving the buffer back.
    void abandon();

    unsigned name() const { return name_; }
    const std::string& interop_failure() const { return interop_failure_; }

private:
    void reserve(size_t pixels);

    unsigned name_ = 0;
    size_t capacity_ = 0;
    std::unique_ptr<SharedBuffer> shared_;
    std::string interop_failure_;
    PixelTarget mapped_;
};

}  // namespace nancast::viewer
