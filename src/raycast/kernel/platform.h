// What differs between NVRTC, nvcc and the host compiler. Nothing in kernel/ includes the
// standard library.
#pragma once

#ifdef __CUDACC__
#define NANCAST_FN __host__ __device__ __forceinline__
#define NANCAST_UNROLL _Pragma("unroll")
#define NANCAST_NO_UNROLL _Pragma("unroll 1")
#define NANCAST_EACH_CHILD NANCAST_UNROLL
#else
#define NANCAST_FN inline __attribute__((always_inline))
#define NANCAST_UNROLL _Pragma("GCC unroll 4")
#define NANCAST_NO_UNROLL
// Left as a loop, which the vectoriser turns into one step.
#define NANCAST_EACH_CHILD _Pragma("GCC unroll 1")
#endif

// A large function that calls none of the user's code. It stays apart where a -G build is to get
// its body from an optimised one; see library.h.
#ifdef NANCAST_LINKED
#define NANCAST_LIBRARY_FN __host__ __device__ inline __noinline__
#else
#define NANCAST_LIBRARY_FN NANCAST_FN
#endif

namespace nancast {

using U32 = unsigned int;
using U64 = unsigned long long;

}  // namespace nancast
