// What nvcc gives every file through <cuda_runtime.h>, and NVRTC lacks.
#pragma once

#include "kernel/compat/climits.h"
#include "kernel/compat/math.h"

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#ifndef offsetof
#define offsetof(type, member) __INTADDR__(&((type*)0)->member)
#endif

namespace std {
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
using ::ptrdiff_t;
using ::size_t;
}  // namespace std

extern "C" {
__constant__ int nancast_printing;
}

// A null format prints nothing. The call stays, since what it does to the optimiser is often the
// very thing that the user has come to see.
#define printf(format, ...) \
    printf(::nancast_printing != 0 ? (format) : nullptr __VA_OPT__(, ) __VA_ARGS__)
