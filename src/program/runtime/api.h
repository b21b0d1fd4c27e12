// What every entry point of the stand-in runtime shares: its lock, its errors, and its refusals.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <string>

namespace nancast::program::runtime {

struct Device;

/// Thrown to end a call with one of CUDA's errors.
struct Refusal {
    cudaError_t code;
};

inline void require(bool condition, cudaError_t code = cudaErrorInvalidValue) {
    if (!condition) throw Refusal{code};
}

/// Where a call's result goes. The pointer must not be null.
template <class T>
T& result(T* pointer) {
    require(pointer != nullptr);
    return *pointer;
}

using CallBody = std::function<void(Device&)>;

/// Runs one call under the lock, and keeps its error as the thread's last. Once a kernel has
/// faulted, it returns that fault and doesn't run `body`. An `Error` from `body` is reported as
/// unsupported.
cudaError_t serve(const CallBody& body);

/// The same for a call that needs no context, and so works after a fault too.
cudaError_t serve_query(const CallBody& body);

/// For the calls around `main`, which give no error and don't start the runtime.
void serve_registration(const CallBody& body);

/// Says on standard error and to the monitor what the stand-in can't do. Call it under the lock.
void report_unsupported(const std::string& sentence);

/// Reports it, and ends the call with cudaErrorNotSupported.
[[noreturn]] void refuse_unsupported(const std::string& sentence);

}  // namespace nancast::program::runtime
