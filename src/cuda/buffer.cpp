#if NANCAST_CUDA
#include "cuda/buffer.h"

#include "cuda/driver.h"

namespace nancast::cuda {

Buffer::Buffer(size_t bytes) : size_(bytes) {
    if (bytes == 0) return;
    CUdeviceptr memory = 0;
    NANCAST_CU(cuMemAlloc, &memory, bytes);
    memory_.reset(reinterpret_cast<void*>(memory));
}

void Buffer::Release::operator()(void* memory) const {
    if (!is_lost()) NANCAST_CU_UNCHECKED(cuMemFree, reinterpret_cast<CUdeviceptr>(memory));
}

void Buffer::reserve(size_t bytes) {
    if (bytes <= size()) return;
    memory_.reset();
    *this = Buffer(bytes);
}

void Buffer::upload(const void* source, size_t bytes) {
    if (bytes > 0) NANCAST_CU(cuMemcpyHtoD, address(), source, bytes);
}

void Buffer::clear(size_t bytes) {
    if (bytes > 0) NANCAST_CU(cuMemsetD8, address(), 0, bytes);
}

void Buffer::download(void* target, size_t bytes) const {
    if (bytes > 0) NANCAST_CU(cuMemcpyDtoH, target, address(), bytes);
}

}  // namespace nancast::cuda
#endif
