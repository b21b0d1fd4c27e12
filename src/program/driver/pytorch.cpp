// PyTorch hands out pieces of a few large allocations, again and again. Its allocator tells its
// profiler of each piece, in a call from one of its libraries to another, and this stands between.
#include <dlfcn.h>

#include "program/driver/process.h"

#define NANCAST_REPORT_MEMORY_USAGE "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"

namespace nancast::program {

/// `c10::Device`.
struct TorchDevice {
    int8_t type, index;
};

/// `c10::reportMemoryUsageToProfiler`. The size is negative for a piece that is given back.
extern "C" [[gnu::visibility("default")]] void report_memory_usage(
    void* piece, int64_t size, size_t allocated, size_t reserved,
    TorchDevice device) asm(NANCAST_REPORT_MEMORY_USAGE);

void report_memory_usage(void* piece, int64_t size, size_t allocated, size_t reserved,
                         TorchDevice device) {
    static const auto real = [] {
        // Python loads it where RTLD_NEXT doesn't look.
        void* const library = dlopen("libc10.so", RTLD_LAZY | RTLD_NOLOAD);
        return library ? reinterpret_cast<decltype(&report_memory_usage)>(
                             dlsym(library, NANCAST_REPORT_MEMORY_USAGE))
                       : nullptr;
    }();
    if (real) real(piece, size, allocated, reserved, device);
    constexpr int8_t cuda = 1;
    if (size <= 0 || device.type != cuda) return;
    if (const LockedProcess process; process->monitor)
        process->monitor->handed_out(reinterpret_cast<Address>(piece), static_cast<size_t>(size));
}

}  // namespace nancast::program
