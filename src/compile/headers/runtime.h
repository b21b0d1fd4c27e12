// What nvcc gives every file through <cuda_runtime.h>, and NVRTC lacks.
#pragma once

#include "compile/headers/climits.h"
#include "compile/headers/math.h"
#include "compile/headers/printing.h"

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;

#define RAND_MAX 0x7fffffff

// NVRTC refuses a function that is only for the host, even one that nothing calls.
#undef __host__
#define __host__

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
