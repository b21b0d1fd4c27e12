#include "program/driver/process.h"

#include "base/error.h"
#include "program/capture/journal.h"
#include "program/driver/real.h"

namespace nancast::program {
namespace {

// Neither is ever freed: the program may still call the driver from its own destructors.

std::recursive_mutex& process_mutex() {
    static std::recursive_mutex& only = *new std::recursive_mutex;
    return only;
}

Process& only_process() {
    static Process& only = []() -> Process& {
        Process& process = *new Process;
        auto backend = std::make_unique<GpuBackend>();
        process.backend = backend.get();
        process.monitor = make_monitor(std::move(backend));
        return process;
    }();
    return only;
}

}  // namespace

LockedProcess::LockedProcess() : lock_(process_mutex()), process_(only_process()) {}

const BuildSettings& build_settings() {
    static const char* const folder = std::getenv(journal_variable);
    static const BuildSettings& only =
        *new BuildSettings(folder ? MonitorSettings::read(folder).builds : BuildSettings());
    return only;
}

bool Process::is_in_watched_context() {
    CUcontext current = nullptr;
    NANCAST_REAL_UNCHECKED(cuCtxGetCurrent, &current);
    if (context == nullptr) context = current;
    return monitor && current != nullptr && current == context;
}

void require(CUresult result, const char* call) {
    if (result == CUDA_SUCCESS) return;
    const char* text = "an unknown error";
    NANCAST_REAL_UNCHECKED(cuGetErrorString, result, &text);
    // After a fault every call fails, this one too.
    if (NANCAST_REAL_UNCHECKED(cuStreamSynchronize, nullptr) == result)
        throw Error(ErrorKind::device_lost, fmt::format("the GPU had faulted: {}", text));
    fail_device("{} failed for its watch: {}", call, text);
}

}  // namespace nancast::program
