#pragma once

#include "image/image.h"
#include "kernel/frame.h"

namespace nancast::viewer {

struct Rgba8 {
    uint8_t r, g, b, a;
};

/// Read texel by texel, never filtered. Row 0 is the picture's top.
class Texture {
public:
    enum class Format { pixel, rgba8, two_floats };

    explicit Texture(Format format);
    Texture(const Texture&) = delete;
    Texture& operator=(const Texture&) = delete;
    ~Texture();

    Size size() const { return size_; }

    /// A new size loses the contents. Fails on one that OpenGL can't hold.
    void resize(Size size);

    void write(Size size, const void* texels);
    void write_from_buffer(Region region, unsigned buffer);

    /// Of a `pixel` texture.
    Image<Pixel> read(Region region) const;

    void bind(int unit) const;

private:
    Format format_;
    unsigned name_ = 0;
    Size size_;
};

}  // namespace nancast::viewer
