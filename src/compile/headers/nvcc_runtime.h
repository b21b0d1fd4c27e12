// Takes the place of the <cuda_runtime.h> that nvcc puts before every file, and adds the math
// wrappers to optimised device code. Host code sees only the real header.
#pragma GCC system_header

#if defined(__CUDACC__) && defined(__CUDA_ARCH__) &&                                       \
    (!defined(__CUDACC_DEBUG__) || defined(NANCAST_SHADOWED)) && __cplusplus >= 201103L && \
    !defined(__CUDA_RUNTIME_H__)

// nvcc drops the body of a function that was declared as a built-in, so the math functions are
// declared without that mark. Those that get no wrapper still compile as before.
// clang-format off
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <crt/host_config.h>
#include <builtin_types.h>
#pragma push_macro("__device_builtin__")
#undef __device_builtin__
#define __device_builtin__
#include <crt/math_functions.h>
#pragma pop_macro("__device_builtin__")
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include_next <cuda_runtime.h>
// A few of the functions were declared for the device alone.
#pragma nv_diagnostic push
#pragma nv_diag_suppress 20036
#include <nancast_math_wrappers.h>
#pragma nv_diagnostic pop
// clang-format on

#else
#include_next <cuda_runtime.h>
#endif
