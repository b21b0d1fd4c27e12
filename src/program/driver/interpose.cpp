// The CUDA runtime, static or shared, opens the driver itself, and gets its functions from `dlsym`
// and `cuGetProcAddress`. This library is preloaded, and stands before those two.
#include <dlfcn.h>

#include "program/driver/hooks.h"
#include "program/driver/real.h"

namespace nancast::program {
namespace {

using Dlsym = decltype(&dlsym);

Dlsym real_dlsym() {
    static const auto found = reinterpret_cast<Dlsym>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
    return found;
}

void* hooked(std::string_view name, void* real);

/// The first version of it has no `status`, and ignores it.
CUresult get_address(Real<const char*, void**, int, cuuint64_t, void*> real, const char* name,
                     void** function, int version, cuuint64_t flags, void* status) {
    const CUresult result = real(name, function, version, flags, status);
    // Before CUDA 3.2 an address had 32 bits.
    const bool is_ancient = version < 3020 && std::string_view(name).starts_with("cuMem");
    if (result == CUDA_SUCCESS && !is_ancient) *function = hooked(name, *function);
    return result;
}

void* hooked(std::string_view name, void* real) {
    if (real == nullptr) return nullptr;
    name = name.substr(0, name.find('_'));
    static constexpr Hook own[] = {hook<get_address>("cuGetProcAddress")};
    for (const std::span<const Hook> hooks :
         {std::span<const Hook>(own), memory_hooks(), launch_hooks(), nvrtc_hooks()}) {
        for (const Hook& hook : hooks) {
            if (hook.name == name) return hook.install(real);
        }
    }
    return real;
}

}  // namespace

void* real_function(const char* name) {
    static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
    return driver ? real_dlsym()(driver, name) : nullptr;
}

void* function_beside(const void* known, const char* name) {
    Dl_info object;
    void* const library =
        dladdr(known, &object) == 0 ? nullptr : dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    return library ? real_dlsym()(library, name) : nullptr;
}

}  // namespace nancast::program

/// Triton links this one, and finds the rest with `dlsym`.
extern "C" [[gnu::visibility("default")]] CUresult cuModuleLoadData(CUmodule* module,
                                                                    const void* image) {
    using namespace nancast::program;
    static void* const function = hooked(__func__, real_function(__func__));
    return function ? reinterpret_cast<decltype(&cuModuleLoadData)>(function)(module, image)
                    : CUDA_ERROR_NOT_INITIALIZED;
}

extern "C" [[gnu::visibility("default")]] void* dlsym(void* handle, const char* name) noexcept {
    using namespace nancast::program;
    const std::string_view text = name;
    if (handle != RTLD_NEXT && (text.starts_with("cu") || text.starts_with("nvrtc")))
        return hooked(name, real_dlsym()(handle, name));
    // The real one finds RTLD_NEXT from its return address, so this must be a jump.
    return real_dlsym()(handle, name);
}
