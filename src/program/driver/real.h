// The driver's own functions, past the hooks that this library puts before them.
#pragma once

#include <cuda.h>

/// Calls a function of the driver in the calling thread's context, and fails if it does.
#define NANCAST_REAL(function, ...) \
    ::nancast::program::require(NANCAST_REAL_UNCHECKED(function, __VA_ARGS__), #function)

/// The same, returning the CUresult. A function that the driver lacks is not supported.
#define NANCAST_REAL_UNCHECKED(function, ...)                                                      \
    [&] {                                                                                          \
        static void* const found = ::nancast::program::real_function(NANCAST_REAL_NAME(function)); \
        return found ? reinterpret_cast<decltype(&(function))>(found)(__VA_ARGS__)                 \
                     : CUDA_ERROR_NOT_SUPPORTED;                                                   \
    }()

#define NANCAST_REAL_NAME(function) #function

namespace nancast::program {

/// Null if the driver lacks it.
void* real_function(const char* name);

/// Another function of the library that has `known`; null if it lacks it.
void* function_beside(const void* known, const char* name);

/// A fault fails with ErrorKind::device_lost.
void require(CUresult result, const char* call);

}  // namespace nancast::program
