// The CUDA driver, opened at run time so that the program starts on any machine.
// Only for builds with NANCAST_CUDA.
#pragma once

#include <cuda.h>

#include <string>

#include "base/error.h"

/// Calls a function of the driver API in the primary context, and fails if it does.
#define NANCAST_CU(function, ...) \
    ::nancast::cuda::check(NANCAST_CU_UNCHECKED(function, __VA_ARGS__), #function)

/// The same, returning the CUresult. The name is expanded first, which adds its `_v2`.
#define NANCAST_CU_UNCHECKED(function, ...) \
    (::nancast::cuda::make_current(), NANCAST_CU_FUNCTION(function)(__VA_ARGS__))

#define NANCAST_CU_QUOTE(name) #name
#define NANCAST_CU_FUNCTION(function)                                                        \
    [] {                                                                                     \
        static void* const found = ::nancast::cuda::find_symbol(NANCAST_CU_QUOTE(function)); \
        return reinterpret_cast<decltype(&(function))>(found);                               \
    }()

namespace nancast::cuda {

struct Card {
    std::string name;
    std::string arch;  ///< "sm_90"
    int multiprocessors = 0;
    size_t memory_bytes = 0;
    int driver_version = 0;  ///< 13000 is a driver for CUDA 13.0.
};

/// The first visible GPU. Fails with the reason if there is none, or no driver.
const Card& card();

/// Binds the card's primary context to this thread. Fails once the GPU is lost.
void make_current();

/// A fault in a kernel fails with ErrorKind::device_lost, as does every call after it.
void check(CUresult result, const char* call);

/// Gives up on the GPU for the rest of this process: no call cancels a running kernel.
[[noreturn]] void abandon(const std::string& reason);

/// When true, release nothing: the call would fail, or wait for a kernel that may never end.
bool is_lost();

void* find_symbol(const char* name);

}  // namespace nancast::cuda
