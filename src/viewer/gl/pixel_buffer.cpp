#include "viewer/gl/pixel_buffer.h"

#include <utility>

#include "base/error.h"
#include "base/text.h"

#if NANCAST_CUDA
#include "cuda/driver.h"

// As in <cudaGL.h>, which would bring in a GL header that clashes with GLAD's.
extern "C" CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource*, unsigned buffer,
                                               unsigned flags);
#endif

namespace nancast::viewer {
namespace {

/// Registers `buffer` with CUDA unless `shared` is set, and gives its address in the primary
/// context.
U64 map_for_cuda([[maybe_unused]] GLuint buffer, [[maybe_unused]] SharedBuffer& shared) {
#if NANCAST_CUDA
    if (!shared) {
        CUgraphicsResource added = nullptr;
        NANCAST_CU(cuGraphicsGLRegisterBuffer, &added, buffer,
                   CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD);
        const auto unregister = [](CUgraphicsResource old) {
            if (!cuda::is_lost()) NANCAST_CU_UNCHECKED(cuGraphicsUnregisterResource, old);
        };
        shared = {added, unregister};
    }
    CUgraphicsResource resource = shared.get();
    NANCAST_CU(cuGraphicsMapResources, 1, &resource, nullptr);
    CUdeviceptr address = 0;
    size_t bytes = 0;
    NANCAST_CU(cuGraphicsResourceGetMappedPointer, &address, &bytes, resource);
    return address;
#else
    fail_device("this build has no CUDA");
#endif
}

GLsizeiptr bytes_of(size_t pixels) {
    return GLsizeiptr(pixels * sizeof(Pixel));
}

void copy_pixels(const Texture& from, size_t source, const Texture& to, size_t target,
                 size_t count) {
    glBindBuffer(GL_COPY_READ_BUFFER, from.buffer());
    glBindBuffer(GL_COPY_WRITE_BUFFER, to.buffer());
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, bytes_of(source),
                        bytes_of(target), bytes_of(count));
}

}  // namespace

void PixelBuffer::resize(Size size) {
    if (!texture_->has_room_for(size)) stop_sharing();
    texture_->resize(size);
}

void PixelBuffer::stop_sharing() {
#if NANCAST_CUDA
    // Once the GPU is lost, CUDA never gives up a buffer.
    if (shared_ && cuda::is_lost()) abandon();
#endif
    shared_.reset();
}

PixelTarget PixelBuffer::map(bool for_cuda) {
    if (for_cuda && interop_failure_.empty()) {
        try {
            return mapped_ = {map_for_cuda(texture_->buffer(), shared_), nullptr};
        } catch (const Error& error) {
            interop_failure_ = error.what();
        }
    }
    stop_sharing();
    glBindBuffer(GL_COPY_WRITE_BUFFER, texture_->buffer());
    void* address = glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, bytes_of(size().area()),
                                     GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT);
    if (address == nullptr) fail("OpenGL can't map {}", counted(size().area(), "pixel"));
    return mapped_ = {0, static_cast<Pixel*>(address)};
}

void PixelBuffer::unmap() {
    const PixelTarget target = std::exchange(mapped_, {});
#if NANCAST_CUDA
    CUgraphicsResource resource = shared_.get();
    if (target.on_gpu != 0) NANCAST_CU(cuGraphicsUnmapResources, 1, &resource, nullptr);
#endif
    if (target.on_host != nullptr) {
        glBindBuffer(GL_COPY_WRITE_BUFFER, texture_->buffer());
        glUnmapBuffer(GL_COPY_WRITE_BUFFER);
    }
}

void PixelBuffer::abandon() {
    if (mapped_.on_host != nullptr) unmap();
    mapped_ = {};
    const Size kept = size();
    // A kernel may still be writing the old buffer, and freeing it would wait for that kernel.
    [[maybe_unused]] const auto leaked = std::pair(shared_.release(), texture_.release());
    texture_ = std::make_unique<Texture>(format);
    texture_->resize(kept);
}

void PixelBuffer::blank() {
    const Pixel black{{0, 0, 0}, 0};
    texture_->write({1, 1}, &black);
}

void PixelBuffer::write(const Image<Pixel>& image) {
    texture_->write(image.size, image.pixels.data());
}

void PixelBuffer::copy_from(const PixelBuffer& rows, int first_row) {
    copy_pixels(rows.texture(), 0, texture(), size_t(first_row) * size_t(size().width),
                rows.size().area());
}

// Through a second buffer: a driver moves one that is read often out of the GPU's memory.
Image<Pixel> PixelBuffer::read(Region region) const {
    Image<Pixel> image({region.width, region.height});
    // It lasts as long as the OpenGL context.
    static Texture& gathered = *new Texture(format);
    gathered.resize(image.size);
    const auto width = size_t(region.width);
    for (size_t row = 0; row < size_t(region.height); ++row) {
        const size_t source = (size_t(region.y) + row) * size_t(size().width) + size_t(region.x);
        copy_pixels(texture(), source, gathered, row * width, width);
    }
    glBindBuffer(GL_COPY_READ_BUFFER, gathered.buffer());
    glGetBufferSubData(GL_COPY_READ_BUFFER, 0, bytes_of(image.size.area()), image.pixels.data());
    return image;
}

}  // namespace nancast::viewer
