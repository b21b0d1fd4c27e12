#if NANCAST_CUDA
#include "cuda/driver.h"

#include <dlfcn.h>

#include <atomic>

#include "cuda/runtime.h"

namespace nancast::cuda {
namespace {

std::atomic<bool> gpu_lost = false;

void* driver_library() {
    static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library == nullptr) fail_device("no NVIDIA driver: libcuda.so.1 was not found");
    return library;
}

std::string error_text(CUresult result) {
    const char* text = nullptr;
    NANCAST_CU_FUNCTION(cuGetErrorString)(result, &text);
    return text != nullptr ? text : fmt::format("error {}", static_cast<int>(result));
}

bool is_fault(CUresult result) {
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
           result == CUDA_ERROR_ASSERT ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

struct OpenCard {
    Card card;
    CUcontext context = nullptr;
};

OpenCard open_first_card() {
    const auto require = [](CUresult result) {
        if (result != CUDA_SUCCESS) fail_device("no usable GPU: {}", error_text(result));
    };
    OpenCard opened;
    Card& card = opened.card;
    require(NANCAST_CU_FUNCTION(cuInit)(0));
    require(NANCAST_CU_FUNCTION(cuDriverGetVersion)(&card.driver_version));
    if (card.driver_version / 1000 < CUDA_VERSION / 1000) {
        fail_device("the NVIDIA driver is for CUDA {}.{}; nancast needs one for CUDA {}",
                    card.driver_version / 1000, card.driver_version % 1000 / 10,
                    CUDA_VERSION / 1000);
    }
    CUdevice device = 0;
    require(NANCAST_CU_FUNCTION(cuDeviceGet)(&device, 0));
    const auto attribute = [&](CUdevice_attribute which) {
        int value = 0;
        require(NANCAST_CU_FUNCTION(cuDeviceGetAttribute)(&value, which, device));
        return value;
    };
    char name[256];
    require(NANCAST_CU_FUNCTION(cuDeviceGetName)(name, sizeof name, device));
    require(NANCAST_CU_FUNCTION(cuDeviceTotalMem)(&card.memory_bytes, device));
    card.name = name;
    card.arch = fmt::format("sm_{}{}", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                            attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    card.multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    require(NANCAST_CU_FUNCTION(cuDevicePrimaryCtxRetain)(&opened.context, device));
    return opened;
}

const OpenCard& open_card() {
    static const OpenCard opened = open_first_card();
    return opened;
}

}  // namespace

void* find_symbol(const char* name) {
    void* const symbol = dlsym(driver_library(), name);
    if (symbol == nullptr) fail_device("the NVIDIA driver is too old: it has no {}", name);
    return symbol;
}

const Card& card() {
    return open_card().card;
}

void make_current() {
    if (gpu_lost) abandon("the GPU can't be used again until nancast restarts");
    thread_local bool is_current = false;
    if (is_current) return;
    check(NANCAST_CU_FUNCTION(cuCtxSetCurrent)(open_card().context), "cuCtxSetCurrent");
    is_current = true;
}

void check(CUresult result, const char* call) {
    if (result == CUDA_SUCCESS) return;
    if (is_fault(result)) {
        abandon(
            fmt::format("the kernel faulted on the GPU: {}. To find the line, run `nancast "
                        "explain` with the same options and --device emulator",
                        error_text(result)));
    }
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        fail_device("the GPU is out of memory: try a smaller --size, or --device cpu");
    }
    fail_device("{} failed: {}", call, error_text(result));
}

void check_runtime(int status, const char* call) {
    check(static_cast<CUresult>(status), call);
}

void abandon(const std::string& reason) {
    gpu_lost = true;
    throw Error(ErrorKind::device_lost, reason);
}

bool is_lost() {
    return gpu_lost;
}

}  // namespace nancast::cuda
#endif
