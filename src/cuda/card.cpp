#include "cuda/card.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <future>

#include "base/error.h"
#include "cuda/nvrtc.h"

#if NANCAST_CUDA
#include "cuda/driver.h"
#include "cuda/runtime.h"
#endif

namespace nancast::cuda {
namespace {

std::atomic<bool> driver_has_card = false;

#if NANCAST_CUDA

void require_started(CUresult result) {
    if (result == CUDA_SUCCESS) return;
    const char* remedy = "Check the driver with `nvidia-smi`; one that was updated needs a reboot";
    if (result == CUDA_ERROR_OUT_OF_MEMORY || result == CUDA_ERROR_DEVICE_UNAVAILABLE) {
        remedy = "Close the other programs that use it, which `nvidia-smi` lists";
    } else if (result == CUDA_ERROR_NO_DEVICE && std::getenv("CUDA_VISIBLE_DEVICES") != nullptr) {
        remedy = "Check CUDA_VISIBLE_DEVICES";
    }
    fail_device("the driver can't start a GPU: {}. {}", error_text(result), remedy);
}

/// The parts that nvcc compiled need the driver to know their runtime, and code for the card.
void require_fitting_build(const Card& card, int driver) {
    const std::string built = release_name(CUDA_VERSION);
    const char* remedy = "Build it on this machine with ./run";
    if (driver / 1000 < CUDA_VERSION / 1000) {
        fail_device(
            "this nancast was built with CUDA {}, and the driver is for {}. "
            "{}, or update the driver",
            built, release_name(driver), remedy);
    }
    // These mean that there is no machine code, and no PTX that the driver will compile. Any other
    // error comes again from the first call that needs the runtime.
    const int status = load_built_code();
    if (status == CUDA_ERROR_NO_BINARY_FOR_GPU || (status >= CUDA_ERROR_JIT_COMPILER_NOT_FOUND &&
                                                   status <= CUDA_ERROR_JIT_COMPILATION_DISABLED)) {
        fail_device("this nancast, built with CUDA {}, has no code that the {} ({}) can run. {}",
                    built, card.name, card.arch, remedy);
    }
}

Card open_card() {
    const int driver = driver_release();
    const CUresult started = NANCAST_CU_FUNCTION(cuInit)(0);
    driver_has_card = started != CUDA_ERROR_NO_DEVICE && started != CUDA_ERROR_STUB_LIBRARY;
    require_started(started);
    if (driver < 12000) {
        fail_device(
            "the NVIDIA driver is for CUDA {}, and nancast needs 12. Update it to 525 or later",
            release_name(driver));
    }
    CUdevice device = 0;
    require_started(NANCAST_CU_FUNCTION(cuDeviceGet)(&device, 0));
    const auto attribute = [&](CUdevice_attribute which) {
        int value = 0;
        require_started(NANCAST_CU_FUNCTION(cuDeviceGetAttribute)(&value, which, device));
        return value;
    };
    const int arch = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                     attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    char name[256];
    require_started(NANCAST_CU_FUNCTION(cuDeviceGetName)(name, sizeof name, device));
    Card card{name, fmt::format("sm_{}", arch)};

    // Making the context takes longer than loading NVRTC does, so the two overlap.
    std::future<void> compiler = std::async(std::launch::async, choose_nvrtc, driver, arch);
    require_started(NANCAST_CU_FUNCTION(cuDevicePrimaryCtxRetain)(&primary_context, device));
    require_fitting_build(card, driver);
    compiler.get();
    return card;
}

#else

[[noreturn]] Card open_card() {
    fail_device("{}", built_without_cuda);
}

#endif

std::string first_word_of(const Path& file) {
    std::string word;
    std::ifstream(file) >> word;
    return word;
}

}  // namespace

const Card& card() {
    // The future keeps a failure too, so that the driver is asked only once.
    static const std::shared_future<Card> opened = std::async(std::launch::deferred, open_card);
    return opened.get();
}

int driver_release() {
    int release = 0;
#if NANCAST_CUDA
    require_started(NANCAST_CU_FUNCTION(cuDriverGetVersion)(&release));
#else
    open_card();
#endif
    return release;
}

std::string release_name(int release) {
    return fmt::format("{}.{}", release / 1000, release % 1000 / 10);
}

bool has_unusable_card(const Path& pci_devices) {
    const auto is_nvidia_display = [](const Path& device) {
        return first_word_of(device / "vendor") == "0x10de" &&
               first_word_of(device / "class").starts_with("0x03");
    };
    std::error_code absent;
    return driver_has_card ||
           std::ranges::any_of(std::filesystem::directory_iterator(pci_devices, absent),
                               is_nvidia_display);
}

}  // namespace nancast::cuda
