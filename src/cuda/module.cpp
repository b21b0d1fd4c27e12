#if NANCAST_CUDA
#include "cuda/module.h"

#include <cstring>

#include "cuda/driver.h"

namespace nancast::cuda {

// cuModuleLoadDataEx would lock the context, for every thread, until the PTX is compiled.
Module::Module(const std::string& image, std::string_view remedy) {
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void* values[] = {log_.data(), reinterpret_cast<void*>(log_.size())};
    CUlibrary library = nullptr;
    CUresult result = NANCAST_CU_UNCHECKED(cuLibraryLoadData, &library, image.c_str(), options,
                                           values, 2, nullptr, nullptr, 0);
    if (result == CUDA_SUCCESS) {
        library_.reset(library);
        result = NANCAST_CU_UNCHECKED(cuLibraryGetModule, &module_, library);
    }
    if (result == CUDA_ERROR_INVALID_PTX || result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
        result == CUDA_ERROR_NO_BINARY_FOR_GPU) {
        const std::string first_line(log_.data(), std::strcspn(log_.data(), "\n"));
        fail_device("the driver refused the kernel: {}{}",
                    first_line.empty() ? error_text(result) : first_line, remedy);
    }
    check(result, "cuLibraryLoadData");
}

void Module::Unload::operator()(CUlibrary library) const {
    if (!is_lost()) NANCAST_CU_UNCHECKED(cuLibraryUnload, library);
}

void Module::launch(const std::string& kernel, std::array<unsigned, 3> grid,
                    std::array<unsigned, 3> block, void** arguments) const {
    CUfunction function = nullptr;
    NANCAST_CU(cuModuleGetFunction, &function, module_, kernel.c_str());
    NANCAST_CU(cuLaunchKernel, function, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0,
               nullptr, arguments, nullptr);
}

unsigned long long Module::variable(const std::string& name) const {
    CUdeviceptr address = 0;
    const CUresult result =
        NANCAST_CU_UNCHECKED(cuModuleGetGlobal, &address, nullptr, module_, name.c_str());
    if (result != CUDA_ERROR_NOT_FOUND) check(result, "cuModuleGetGlobal");
    return address;
}

void reserve_stack(size_t bytes) {
    lacks_stack = false;
    if (bytes == 0) return;
    size_t limit = 0;
    NANCAST_CU(cuCtxGetLimit, &limit, CU_LIMIT_STACK_SIZE);
    if (limit >= bytes) return;
    const CUresult result = NANCAST_CU_UNCHECKED(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, bytes);
    lacks_stack = result == CUDA_ERROR_OUT_OF_MEMORY;
}

}  // namespace nancast::cuda
#endif
