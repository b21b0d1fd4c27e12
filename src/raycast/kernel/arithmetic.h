// Scalar operations with the same bits on every device.
#pragma once

#include "raycast/kernel/platform.h"

namespace nancast::scalar {

#ifdef __CUDA_ARCH__
#define NANCAST_DEVICE_OR_HOST(device, host) device
#else
#define NANCAST_DEVICE_OR_HOST(device, host) host
#endif

// The `_rn` forms round once, and no compiler switch contracts or approximates them.
// clang-format off
NANCAST_FN float add_rn(float a, float b) { return NANCAST_DEVICE_OR_HOST(__fadd_rn(a, b), a + b); }
NANCAST_FN float sub_rn(float a, float b) { return NANCAST_DEVICE_OR_HOST(__fsub_rn(a, b), a - b); }
NANCAST_FN float mul_rn(float a, float b) { return NANCAST_DEVICE_OR_HOST(__fmul_rn(a, b), a * b); }
NANCAST_FN float div_rn(float a, float b) { return NANCAST_DEVICE_OR_HOST(__fdiv_rn(a, b), a / b); }
NANCAST_FN float reciprocal_rn(float a) { return NANCAST_DEVICE_OR_HOST(__frcp_rn(a), 1 / a); }
NANCAST_FN float root_rn(float a) { return NANCAST_DEVICE_OR_HOST(__fsqrt_rn(a), __builtin_sqrtf(a)); }
NANCAST_FN float root(float a) { return NANCAST_DEVICE_OR_HOST(::sqrtf(a), __builtin_sqrtf(a)); }
NANCAST_FN float magnitude(float a) { return NANCAST_DEVICE_OR_HOST(::fabsf(a), __builtin_fabsf(a)); }
NANCAST_FN float floor(float a) { return NANCAST_DEVICE_OR_HOST(::floorf(a), __builtin_floorf(a)); }
NANCAST_FN float fused(float a, float b, float c) { return NANCAST_DEVICE_OR_HOST(__fmaf_rn(a, b, c), __builtin_fmaf(a, b, c)); }

NANCAST_FN double add_rn(double a, double b) { return NANCAST_DEVICE_OR_HOST(__dadd_rn(a, b), a + b); }
NANCAST_FN double sub_rn(double a, double b) { return NANCAST_DEVICE_OR_HOST(__dsub_rn(a, b), a - b); }
NANCAST_FN double mul_rn(double a, double b) { return NANCAST_DEVICE_OR_HOST(__dmul_rn(a, b), a * b); }
NANCAST_FN double div_rn(double a, double b) { return NANCAST_DEVICE_OR_HOST(__ddiv_rn(a, b), a / b); }
NANCAST_FN double reciprocal_rn(double a) { return NANCAST_DEVICE_OR_HOST(__drcp_rn(a), 1 / a); }
NANCAST_FN double root_rn(double a) { return NANCAST_DEVICE_OR_HOST(__dsqrt_rn(a), __builtin_sqrt(a)); }
NANCAST_FN double root(double a) { return root_rn(a); }
NANCAST_FN double magnitude(double a) { return NANCAST_DEVICE_OR_HOST(::fabs(a), __builtin_fabs(a)); }
NANCAST_FN double fused(double a, double b, double c) { return NANCAST_DEVICE_OR_HOST(__fma_rn(a, b, c), __builtin_fma(a, b, c)); }

NANCAST_FN U32 bits_of(float a) { return NANCAST_DEVICE_OR_HOST(__float_as_uint(a), __builtin_bit_cast(U32, a)); }
NANCAST_FN float from_bits(U32 a) { return NANCAST_DEVICE_OR_HOST(__uint_as_float(a), __builtin_bit_cast(float, a)); }

// For numbers only: the devices differ on a NaN, and on the sign of a zero.
NANCAST_FN float lesser(float a, float b) { return NANCAST_DEVICE_OR_HOST(::fminf(a, b), a < b ? a : b); }
NANCAST_FN float greater(float a, float b) { return NANCAST_DEVICE_OR_HOST(::fmaxf(a, b), a > b ? a : b); }
NANCAST_FN double lesser(double a, double b) { return a < b ? a : b; }
NANCAST_FN double greater(double a, double b) { return a > b ? a : b; }

NANCAST_FN float infinity() { return from_bits(0x7f800000U); }
NANCAST_FN bool is_nan(float a) { return (bits_of(a) & 0x7fffffffU) > 0x7f800000U; }
NANCAST_FN bool is_inf(float a) { return (bits_of(a) & 0x7fffffffU) == 0x7f800000U; }
NANCAST_FN bool is_finite(float a) { return (bits_of(a) & 0x7fffffffU) < 0x7f800000U; }
// clang-format on

/// Unlike fmaxf, lets a NaN through.
template <class T>
NANCAST_FN T positive_part(T a) {
    return a < 0 ? T(0) : a;
}

// What Vec3's operators and helpers compute with: the `arithmetic` switch.
// clang-format off
#if NANCAST_ARITHMETIC_RN
template <class T> NANCAST_FN T sum(T a, T b) { return add_rn(a, b); }
template <class T> NANCAST_FN T difference(T a, T b) { return sub_rn(a, b); }
template <class T> NANCAST_FN T product(T a, T b) { return mul_rn(a, b); }
template <class T> NANCAST_FN T quotient(T a, T b) { return div_rn(a, b); }
template <class T> NANCAST_FN T square_root(T a) { return root_rn(a); }
#else
template <class T> NANCAST_FN T sum(T a, T b) { return a + b; }
template <class T> NANCAST_FN T difference(T a, T b) { return a - b; }
template <class T> NANCAST_FN T product(T a, T b) { return a * b; }
template <class T> NANCAST_FN T quotient(T a, T b) { return a / b; }
template <class T> NANCAST_FN T square_root(T a) { return root(a); }
#endif
// clang-format on

}  // namespace nancast::scalar
