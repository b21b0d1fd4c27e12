// What a static CUDA runtime finds when it opens the driver: see `CommandBuilds::environment`.
#include <dlfcn.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "program/runtime/api.h"

namespace nancast::program::runtime {
namespace {

int refuse_driver(const void* caller) {
    // The shared runtime tries the driver when it is asked for an error's text.
    Dl_info object;
    if (dladdr(caller, &object) == 0 || std::strstr(object.dli_fname, "libcudart.so") == nullptr) {
        serve_registration([](Device&) {
            fail(
                "{} has a static CUDA runtime or calls the driver, and that needs a GPU. Without "
                "one, link it with nvcc's "
                "-cudart=shared, or set CMAKE_CUDA_RUNTIME_LIBRARY to Shared",
                program_invocation_short_name);
        });
    }
    // The driver has the same number for it.
    return cudaErrorNoDevice;
}

}  // namespace

extern "C" {

int cuInit() {
    return refuse_driver(__builtin_return_address(0));
}

int cuGetProcAddress_v2() {
    return refuse_driver(__builtin_return_address(0));
}

}  // extern "C"
}  // namespace nancast::program::runtime
