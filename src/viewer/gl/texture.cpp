#include "viewer/gl/texture.h"

#include <glad/gl.h>

#include "base/error.h"

namespace nancast::viewer {
namespace {

struct TexelLayout {
    GLint stored;
    GLenum channels, type;
};

TexelLayout texel_layout(Texture::Format format) {
    if (format == Texture::Format::pixel) return {GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT};
    if (format == Texture::Format::rgba8) return {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE};
    return {GL_RG32F, GL_RG, GL_FLOAT};
}

}  // namespace

Texture::Texture(Format format) : format_(format) {
    glGenTextures(1, &name_);
    bind(0);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    resize({1, 1});
}

Texture::~Texture() {
    glDeleteTextures(1, &name_);
}

void Texture::resize(Size size) {
    bind(0);
    if (size == size_) return;
    const TexelLayout layout = texel_layout(format_);
    glGetError();
    glTexImage2D(GL_TEXTURE_2D, 0, layout.stored, size.width, size.height, 0, layout.channels,
                 layout.type, nullptr);
    if (glGetError() != GL_NO_ERROR) {
        fail("OpenGL can't hold a {}x{} picture; `nancast render` can", size.width, size.height);
    }
    size_ = size;
}

void Texture::write(Size size, const void* texels) {
    resize(size);
    const TexelLayout layout = texel_layout(format_);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.width, size.height, layout.channels, layout.type,
                    texels);
}

void Texture::write_from_buffer(Region region, unsigned buffer) {
    bind(0);
    const TexelLayout layout = texel_layout(format_);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    glTexSubImage2D(GL_TEXTURE_2D, 0, region.x, region.y, region.width, region.height,
                    layout.channels, layout.type, nullptr);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

Image<Pixel> Texture::read(Region region) const {
    Image<Pixel> image({region.width, region.height});
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name_, 0);
    glReadPixels(region.x, region.y, region.width, region.height, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                 image.pixels.data());
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    glDeleteFramebuffers(1, &framebuffer);
    return image;
}

void Texture::bind(int unit) const {
    glActiveTexture(GL_TEXTURE0 + GLenum(unit));
    glBindTexture(GL_TEXTURE_2D, name_);
}

}  // namespace nancast::viewer
