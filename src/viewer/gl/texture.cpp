#include "viewer/gl/texture.h"

#include <algorithm>

#include "base/error.h"

namespace nancast::viewer {
namespace {

[[noreturn]] void fail_to_hold(Size size) {
    fail("OpenGL can't hold a {}x{} picture; `nancast render` can", size.width, size.height);
}

}  // namespace

size_t Texture::most_texels() {
    static const size_t most = [] {
        GLint value = 0;
        glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &value);
        return size_t(value);
    }();
    return most;
}

Texture::Texture(Format format) : format_(format) {
    glGenTextures(1, &name_);
    glGenBuffers(1, &buffer_);
    resize({1, 1});
}

Texture::~Texture() {
    glDeleteTextures(1, &name_);
    glDeleteBuffers(1, &buffer_);
}

void Texture::resize(Size size) {
    if (!has_room_for(size)) {
        if (size.area() > most_texels()) fail_to_hold(size);
        // Registering with CUDA is slow, so leave room for a window that is being dragged larger.
        capacity_ = std::min(size.area() + size.area() / 4, most_texels());
        glGetError();
        glBindBuffer(GL_TEXTURE_BUFFER, buffer_);
        glBufferData(GL_TEXTURE_BUFFER, GLsizeiptr(capacity_ * format_.bytes), nullptr,
                     GL_DYNAMIC_DRAW);
        if (glGetError() != GL_NO_ERROR) {
            capacity_ = 0;
            resize({1, 1});
            fail_to_hold(size);
        }
        bind(0);
        glTexBuffer(GL_TEXTURE_BUFFER, format_.stored, buffer_);
    }
    size_ = size;
}

void Texture::write(Size size, const void* texels) {
    resize(size);
    glBindBuffer(GL_TEXTURE_BUFFER, buffer_);
    glBufferSubData(GL_TEXTURE_BUFFER, 0, GLsizeiptr(size.area() * format_.bytes), texels);
}

void Texture::bind(int unit) const {
    glActiveTexture(GL_TEXTURE0 + GLenum(unit));
    glBindTexture(GL_TEXTURE_BUFFER, name_);
}

}  // namespace nancast::viewer
