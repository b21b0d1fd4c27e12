#include "program/runtime/api.h"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <mutex>
#include <set>

#include "base/error.h"
#include "program/runtime/device.h"
#include "program/runtime/missing.h"

namespace nancast::program::runtime {
namespace {

constexpr int own_major = CUDART_VERSION / 1000;

struct Process {
    /// Recursive, since a signal's handler may call `exit` in the middle of a launch.
    std::recursive_mutex lock;
    Device device;
    std::set<std::string> reported;
    std::once_flag started;
    /// Forked after the runtime started: the lock's owner and the emulator's threads are gone.
    std::atomic<bool> is_forked = false;
};

/// Never destroyed, since the program's own destructors call CUDA.
Process& this_process() {
    static auto* const process = new Process;
    return *process;
}

thread_local cudaError_t last_error = cudaSuccess;

cudaError_t run_locked(const CallBody& body) {
    Process& process = this_process();
    if (process.is_forked) return cudaErrorInitializationError;
    const std::lock_guard lock(process.lock);
    try {
        body(process.device);
        return cudaSuccess;
    } catch (const Refusal& refusal) {
        return refusal.code;
    } catch (const std::bad_alloc&) {
        return cudaErrorMemoryAllocation;
    } catch (const std::exception& error) {
        report_unsupported(error.what());
        return cudaErrorNotSupported;
    }
}

/// The runtime that the program was linked with, which is loaded though its names are taken over.
struct RealRuntime {
    void* library = nullptr;
    int major = 0;
};

/// RTLD_NEXT would miss one that came with a plug-in.
RealRuntime find_real_runtime() {
    for (const int major : {own_major, own_major - 1, own_major + 1, own_major - 2}) {
        const std::string name = fmt::format("libcudart.so.{}", major);
        if (void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD)) return {library, major};
    }
    return {};
}

const RealRuntime& real_runtime() {
    static const RealRuntime runtime = find_real_runtime();
    return runtime;
}

/// It has the words for its errors, and needs no driver to give them.
const char* ask_real_runtime(const char* function, cudaError_t error) {
    void* library = real_runtime().library;
    if (library == nullptr) return "unrecognized error code";
    return reinterpret_cast<const char* (*)(cudaError_t)>(dlsym(library, function))(error);
}

}  // namespace

cudaError_t serve_query(const CallBody& body) {
    std::call_once(this_process().started, [] {
        pthread_atfork(nullptr, nullptr, [] { this_process().is_forked = true; });
    });
    const int major = real_runtime().major;
    const cudaError_t error = run_locked([&](Device& device) {
        // Structures and signatures change from one major version to the next.
        if (major != own_major) {
            refuse_unsupported(
                fmt::format("it was built with another CUDA than {}, the only one that this "
                            "nancast can stand in for",
                            own_major));
        }
        body(device);
    });
    if (error != cudaSuccess) last_error = error;
    return error;
}

cudaError_t serve(const CallBody& body) {
    return serve_query([&](Device& device) {
        if (device.context.fault != cudaSuccess) {
            device.context.flush_output();
            throw Refusal{device.context.fault};
        }
        body(device);
    });
}

void serve_registration(const CallBody& body) {
    run_locked(body);
}

void report_unsupported(const std::string& sentence) {
    if (!this_process().reported.insert(sentence).second) return;
    fmt::print(stderr, "nancast: {}\n", sentence);
    if (Monitor* monitor = emulator_monitor()) monitor->unsupported(sentence);
}

void refuse_unsupported(const std::string& sentence) {
    report_unsupported(sentence);
    throw Refusal{cudaErrorNotSupported};
}

int missing_function(const char* name) {
    return serve_query(
        [&](Device&) { refuse_unsupported(fmt::format("it called {}, which needs a GPU", name)); });
}

extern "C" {

cudaError_t cudaGetLastError() {
    return std::exchange(last_error, cudaSuccess);
}

cudaError_t cudaPeekAtLastError() {
    return last_error;
}

const char* cudaGetErrorName(cudaError_t error) {
    return ask_real_runtime(__func__, error);
}

const char* cudaGetErrorString(cudaError_t error) {
    return ask_real_runtime(__func__, error);
}

}  // extern "C"
}  // namespace nancast::program::runtime
