// <cmath> as nvcc has it: the constants, the names in std, and the overloads for integers.
#pragma once

#include "compile/headers/math_wrappers.h"

// Not 0x7fc00000, which is what the compiler makes of an unwritten variable.
#define NAN __builtin_bit_cast(float, 0x7fc00001U)
#define INFINITY __builtin_bit_cast(float, 0x7f800000U)
#define HUGE_VALF INFINITY
#define HUGE_VAL __builtin_bit_cast(double, 0x7ff0000000000000ULL)

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define M_PIf 3.14159265358979323846F

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

typedef float float_t;
typedef double double_t;

// clang-format off
namespace nancast_compat {

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <class T, class... Set> constexpr bool among = (same<const volatile T, const volatile Set> || ...);

template <class T> concept floating = among<T, float, double, long double>;
template <class T> concept integer = among<T, bool, char, signed char, unsigned char, short, unsigned short, int,
                                           unsigned, long, unsigned long, long long, unsigned long long>;
template <class T> concept number = floating<T> || integer<T>;

}  // namespace nancast_compat

// An overload for floats or doubles alone is a better match than these, which take any other mix.
#define NANCAST_IN_STD(name) namespace std { using ::name; }
#define NANCAST_BOTH_IN_STD(name) NANCAST_IN_STD(name) NANCAST_IN_STD(name##f)
#define NANCAST_PROMOTE(name) \
    template <nancast_compat::integer A> __forceinline__ auto name(A a) { return name(double(a)); }
#define NANCAST_ONE(name) NANCAST_PROMOTE(name) NANCAST_BOTH_IN_STD(name)
#define NANCAST_TWO(name)                                                            \
    template <nancast_compat::number A, nancast_compat::number B>                    \
    __forceinline__ double name(A a, B b) { return name(double(a), double(b)); }     \
    NANCAST_BOTH_IN_STD(name)
#define NANCAST_TEST(name) NANCAST_PROMOTE(name) NANCAST_IN_STD(name)

NANCAST_ONE(acos) NANCAST_ONE(acosh) NANCAST_ONE(asin) NANCAST_ONE(asinh) NANCAST_ONE(atan)
NANCAST_ONE(atanh) NANCAST_ONE(cbrt) NANCAST_ONE(ceil) NANCAST_ONE(cos) NANCAST_ONE(cosh)
NANCAST_ONE(erf) NANCAST_ONE(erfc) NANCAST_ONE(exp) NANCAST_ONE(exp2) NANCAST_ONE(expm1)
NANCAST_ONE(fabs) NANCAST_ONE(floor) NANCAST_ONE(ilogb) NANCAST_ONE(lgamma) NANCAST_ONE(llrint)
NANCAST_ONE(llround) NANCAST_ONE(log) NANCAST_ONE(log10) NANCAST_ONE(log1p) NANCAST_ONE(log2)
NANCAST_ONE(logb) NANCAST_ONE(lrint) NANCAST_ONE(lround) NANCAST_ONE(nearbyint) NANCAST_ONE(rint)
NANCAST_ONE(round) NANCAST_ONE(sin) NANCAST_ONE(sinh) NANCAST_ONE(sqrt) NANCAST_ONE(tan)
NANCAST_ONE(tanh) NANCAST_ONE(tgamma) NANCAST_ONE(trunc)

NANCAST_TWO(atan2) NANCAST_TWO(copysign) NANCAST_TWO(fdim) NANCAST_TWO(fmax) NANCAST_TWO(fmin)
NANCAST_TWO(fmod) NANCAST_TWO(hypot) NANCAST_TWO(nextafter) NANCAST_TWO(remainder)

NANCAST_TEST(isfinite) NANCAST_TEST(isinf) NANCAST_TEST(isnan) NANCAST_TEST(signbit)

template <nancast_compat::number A, nancast_compat::number B, nancast_compat::number C>
__forceinline__ double fma(A a, B b, C c) { return fma(double(a), double(b), double(c)); }
template <nancast_compat::integer A>
__forceinline__ double ldexp(A a, int exponent) { return ldexp(double(a), exponent); }

NANCAST_BOTH_IN_STD(fma) NANCAST_BOTH_IN_STD(frexp) NANCAST_BOTH_IN_STD(ldexp)
NANCAST_BOTH_IN_STD(modf) NANCAST_BOTH_IN_STD(nan) NANCAST_BOTH_IN_STD(pow)
NANCAST_BOTH_IN_STD(remquo) NANCAST_BOTH_IN_STD(scalbn) NANCAST_BOTH_IN_STD(scalbln)
NANCAST_IN_STD(abs) NANCAST_IN_STD(labs) NANCAST_IN_STD(llabs)
NANCAST_IN_STD(float_t) NANCAST_IN_STD(double_t)

template <nancast_compat::floating A>
__forceinline__ int fpclassify(A a) {
    const A least = sizeof a == sizeof(float) ? A(0x1p-126) : A(0x1p-1022);
    return isnan(a) ? FP_NAN : isinf(a) ? FP_INFINITE : a == 0 ? FP_ZERO : fabs(a) < least ? FP_SUBNORMAL : FP_NORMAL;
}
template <nancast_compat::floating A>
__forceinline__ bool isnormal(A a) { return fpclassify(a) == FP_NORMAL; }
NANCAST_IN_STD(fpclassify) NANCAST_IN_STD(isnormal)

// NVRTC declares a `float pow(float, int)` where nvcc's is double, and only another name escapes it.
__forceinline__ float nancast_pow(float a, float b) { return powf(a, b); }
__forceinline__ double nancast_pow(double a, double b) { return pow(a, b); }
template <nancast_compat::number A, nancast_compat::number B>
__forceinline__ double nancast_pow(A a, B b) { return pow(double(a), double(b)); }
NANCAST_IN_STD(nancast_pow)
#define pow(...) nancast_pow(__VA_ARGS__)
// clang-format on
