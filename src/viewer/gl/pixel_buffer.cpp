#include "viewer/gl/pixel_buffer.h"

#include <glad/gl.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace nancast::viewer {
namespace {

/// Dear ImGui's uploads assume that no unpack buffer is bound, so work on it goes on here.
constexpr GLenum spare_binding = GL_COPY_WRITE_BUFFER;

}  // namespace

PixelBuffer::PixelBuffer() {
    glGenBuffers(1, &name_);
}

PixelBuffer::~PixelBuffer() {
    shared_.reset();
    glDeleteBuffers(1, &name_);
}

void PixelBuffer::reserve(size_t pixels) {
    glBindBuffer(spare_binding, name_);
    if (pixels <= capacity_) return;
    shared_.reset();
    // Registering with CUDA is slow, so leave room for a window that is being dragged larger.
    capacity_ = pixels + pixels / 4;
    glBufferData(spare_binding, GLsizeiptr(capacity_ * sizeof(Pixel)), nullptr, GL_STREAM_DRAW);
    if (glGetError() == GL_OUT_OF_MEMORY) {
        capacity_ = 0;
        fail("OpenGL has no room for {}", counted(pixels, "pixel"));
    }
}

PixelTarget PixelBuffer::map(size_t pixels, bool for_cuda) {
    reserve(pixels);
    if (for_cuda && interop_failure_.empty()) {
        try {
            if (!shared_) shared_ = std::make_unique<SharedBuffer>(name_);
            return mapped_ = {shared_->map(), nullptr};
        } catch (const Error& error) {
            interop_failure_ = error.what();
        }
    }
    shared_.reset();
    void* address = glMapBufferRange(spare_binding, 0, GLsizeiptr(pixels * sizeof(Pixel)),
                                     GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT);
    if (address == nullptr) fail("OpenGL can't map {}", counted(pixels, "pixel"));
    return mapped_ = {0, static_cast<Pixel*>(address)};
}

void PixelBuffer::unmap() {
    const PixelTarget target = std::exchange(mapped_, {});
    if (target.on_gpu != 0) shared_->unmap();
    if (target.on_host != nullptr) {
        glBindBuffer(spare_binding, name_);
        glUnmapBuffer(spare_binding);
    }
}

void PixelBuffer::abandon() {
    if (mapped_.on_host != nullptr) unmap();
    // A kernel may still be writing the old buffer, and freeing it would wait for that kernel.
    [[maybe_unused]] const SharedBuffer* leaked = shared_.release();
    glGenBuffers(1, &name_);
    capacity_ = 0;
    mapped_ = {};
}

}  // namespace nancast::viewer
