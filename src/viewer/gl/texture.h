#pragma once

#include <glad/gl.h>

#include "image/image.h"

namespace nancast::viewer {

/// A buffer texture: GLSL reads its rows, top first, where they lie, so nothing is uploaded.
class Texture {
public:
    struct Format {
        GLenum stored;
        size_t bytes;
    };

    explicit Texture(Format format);
    Texture(const Texture&) = delete;
    Texture& operator=(const Texture&) = delete;
    ~Texture();

    /// OpenGL promises only 65,536, though a GPU offers over a hundred million.
    static size_t most_texels();

    Size size() const { return size_; }
    GLuint buffer() const { return buffer_; }

    /// Whether `resize` would keep the buffer's storage.
    bool has_room_for(Size size) const { return size.area() <= capacity_; }

    /// A new size loses the contents. Fails on one that OpenGL can't hold.
    void resize(Size size);

    void write(Size size, const void* texels);
    void bind(int unit) const;

private:
    Format format_;
    GLuint name_ = 0;
    GLuint buffer_ = 0;
    size_t capacity_ = 0;
    Size size_;
};

}  // namespace nancast::viewer
