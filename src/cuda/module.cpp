#if NANCAST_CUDA
#include "cuda/module.h"

#include <cstdlib>

#include "cuda/driver.h"

namespace nancast::cuda {

// cuModuleLoadDataEx would lock the context, for every thread, until the PTX is compiled.
Module::Module(const std::string& image) {
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void* values[] = {log_.data(), reinterpret_cast<void*>(log_.size())};
    CUlibrary library = nullptr;
    CUresult result = NANCAST_CU_UNCHECKED(cuLibraryLoadData, &library, image.c_str(), options,
                                           values, 2, nullptr, nullptr, 0);
    if (result == CUDA_SUCCESS) {
        library_.reset(library);
        result = NANCAST_CU_UNCHECKED(cuLibraryGetModule, &module_, library);
    }
    if (result == CUDA_ERROR_NO_BINARY_FOR_GPU) {
        fail("the kernel was compiled for another GPU than this {}: check --arch", card().arch);
    }
    if (result == CUDA_ERROR_INVALID_PTX)
        fail_device("the driver refused the kernel: {}", log_.data());
    check(result, "cuLibraryLoadData");
}

void Module::Unload::operator()(CUlibrary library) const {
    if (!is_lost()) NANCAST_CU_UNCHECKED(cuLibraryUnload, library);
}

void Module::launch_with(const char* kernel, unsigned blocks, unsigned threads,
                         void** arguments) const {
    CUfunction function = nullptr;
    NANCAST_CU(cuModuleGetFunction, &function, module_, kernel);
    NANCAST_CU(cuLaunchKernel, function, blocks, 1, 1, threads, 1, 1, 0, nullptr, arguments,
               nullptr);
}

void Module::set_variable(const char* name, const void* value, size_t bytes) const {
    CUdeviceptr address = 0;
    NANCAST_CU(cuModuleGetGlobal, &address, nullptr, module_, name);
    NANCAST_CU(cuMemcpyHtoD, address, value, bytes);
}

void reserve_stack(const std::string& ptx) {
    if (ptx.find("\tcall") == std::string::npos) return;
    size_t bytes = 4096;
    for (size_t at = 0; (at = ptx.find("\t.local ", at)) != std::string::npos;) {
        at = ptx.find_first_of("[;", at);
        if (at != std::string::npos) bytes += std::strtoull(&ptx[at + 1], nullptr, 10);
    }
    size_t limit = 0;
    NANCAST_CU(cuCtxGetLimit, &limit, CU_LIMIT_STACK_SIZE);
    // Where there is no memory for it, most kernels still run.
    if (limit < bytes) NANCAST_CU_UNCHECKED(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, bytes);
}

}  // namespace nancast::cuda
#endif
