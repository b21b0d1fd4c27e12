#pragma once

#include <memory>
#include <string>

#include "raycast/kernel/frame.h"
#include "viewer/gl/texture.h"

struct CUgraphicsResource_st;

namespace nancast::viewer {

/// A GL buffer as CUDA knows it. Use it on the thread whose GL context owns the buffer.
using SharedBuffer = std::unique_ptr<CUgraphicsResource_st, void (*)(CUgraphicsResource_st*)>;

/// Where any thread may write pixels: exactly one member is set.
struct PixelTarget {
    U64 on_gpu = 0;
    Pixel* on_host = nullptr;
};

/// A PBO that a device fills and GLSL reads, though never both at once: a finished one is swapped
/// with the one on show.
class PixelBuffer {
public:
    Size size() const { return texture_->size(); }
    const Texture& texture() const { return *texture_; }

    /// A new size loses the contents.
    void resize(Size size);

    /// The pixels may be written until `unmap`. Where CUDA can't have the buffer, the target is on
    /// the host, now and from then on, and `interop_failure` says why.
    PixelTarget map(bool for_cuda);
    void unmap();

    /// In place of `unmap`, when CUDA is past giving the buffer back.
    void abandon();

    /// Makes it one black pixel.
    void blank();

    void write(const Image<Pixel>& image);

    /// All of `rows`, which is as wide as this.
    void copy_from(const PixelBuffer& rows, int first_row);

    Image<Pixel> read(Region region) const;

    const std::string& interop_failure() const { return interop_failure_; }

private:
    static constexpr Texture::Format format{GL_RGBA32UI, sizeof(Pixel)};

    void stop_sharing();

    std::unique_ptr<Texture> texture_ = std::make_unique<Texture>(format);
    SharedBuffer shared_{nullptr, nullptr};
    std::string interop_failure_;
    PixelTarget mapped_;
};

}  // namespace nancast::viewer
