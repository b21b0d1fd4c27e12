#include "viewer/gl/interop.h"

#include "base/error.h"

#if NANCAST_CUDA
#include "cuda/driver.h"

// As in <cudaGL.h>, which would bring in a GL header that clashes with GLAD's.
extern "C" CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource*, unsigned buffer,
                                               unsigned flags);
#endif

namespace nancast::viewer {

#if NANCAST_CUDA

SharedBuffer::SharedBuffer(unsigned buffer) {
    NANCAST_CU(cuGraphicsGLRegisterBuffer, &resource_, buffer,
               CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD);
}

SharedBuffer::~SharedBuffer() {
    if (!cuda::is_lost()) NANCAST_CU_UNCHECKED(cuGraphicsUnregisterResource, resource_);
}

U64 SharedBuffer::map() {
    NANCAST_CU(cuGraphicsMapResources, 1, &resource_, nullptr);
    CUdeviceptr address = 0;
    size_t bytes = 0;
    NANCAST_CU(cuGraphicsResourceGetMappedPointer, &address, &bytes, resource_);
    return address;
}

void SharedBuffer::unmap() {
    NANCAST_CU(cuGraphicsUnmapResources, 1, &resource_, nullptr);
}

bool SharedBuffer::is_gpu_lost() {
    return cuda::is_lost();
}

#else

SharedBuffer::SharedBuffer(unsigned) {
    fail_device("this build has no CUDA");
}
SharedBuffer::~SharedBuffer() = default;
U64 SharedBuffer::map() {
    return 0;
}
void SharedBuffer::unmap() {}
bool SharedBuffer::is_gpu_lost() {
    return false;
}

#endif

}  // namespace nancast::viewer
