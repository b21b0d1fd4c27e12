// The math functions that take more than one instruction, defined as the calls into libdevice that
// the compiler would make. The code is the same, but an optimised build's line table now names the
// function. A -G build names it already.
#pragma once

#ifndef NANCAST_NO_WRAPPERS

// clang-format off
#ifdef NANCAST_SHADOWED
// Each call is also made for doubles. These marks let ptx/watch/precision_pass.cpp give that call
// the shadows of the arguments, and take its result for the shadow of the real one.
template <class T> __device__ __forceinline__ double nancast_shadow_of(T x) {
    double shadow;
    asm volatile("{ .reg .f64 nancast_call_given; mov.f64 nancast_call_given, %1; mov.f64 %0, nancast_call_given; }"
                 : "=d"(shadow) : "d"(double(x)));
    return shadow;
}
template <class T> __device__ __forceinline__ T nancast_with_shadow(T real, double shadow, T x, T y) {
    double result;
    asm volatile("{ .reg .f64 nancast_call_x, nancast_call_y, nancast_call_shadow, nancast_call_result;"
                 " mov.f64 nancast_call_x, %3; mov.f64 nancast_call_y, %4; mov.f64 nancast_call_shadow, %2;"
                 " mov.f64 nancast_call_result, %1; mov.f64 %0, nancast_call_result; }"
                 : "=d"(result) : "d"(double(real)), "d"(shadow), "d"(double(x)), "d"(double(y)));
    return T(result);
}
#define NANCAST_X_CALL(f, wide, arguments) \
    nancast_with_shadow(f(x), wide(nancast_shadow_of(x)), x, decltype(x)(0))
#define NANCAST_XY_CALL(f, wide, arguments) \
    nancast_with_shadow(f(x, y), wide(nancast_shadow_of(x), nancast_shadow_of(y)), x, y)
#define NANCAST_XSC_CALL(f, wide, arguments) [&] {                     \
    double sine, cosine;                                               \
    f(x, s, c), wide(nancast_shadow_of(x), &sine, &cosine);            \
    *s = nancast_with_shadow(*s, sine, x, decltype(x)(0));             \
    *c = nancast_with_shadow(*c, cosine, x, decltype(x)(0)); }()
#else
#define NANCAST_X_CALL NANCAST_CALL
#define NANCAST_XY_CALL NANCAST_CALL
#define NANCAST_XSC_CALL NANCAST_CALL
#endif
#define NANCAST_CALL(f, wide, arguments) f arguments
#define NANCAST_XYZ_CALL NANCAST_CALL
#define NANCAST_XYZW_CALL NANCAST_CALL
#define NANCAST_XN_CALL NANCAST_CALL
#define NANCAST_NX_CALL NANCAST_CALL
#define NANCAST_NP_CALL NANCAST_CALL
#define NANCAST_XP_CALL NANCAST_CALL
#define NANCAST_XE_CALL NANCAST_CALL
#define NANCAST_XYQ_CALL NANCAST_CALL

#ifdef __CUDACC_RTC__
#define NANCAST_WRAP(result, name, callee, parameters, arguments, call) \
    extern "C" result callee parameters;                                \
    extern "C" __forceinline__ result name parameters { return call; }
#define NANCAST_FOR_FLOAT(result, name, parameters, arguments) \
    __forceinline__ result name parameters { return name##f arguments; }
#else
// Under nvcc each function has been declared, and it depends on the C library which are noexcept.
#define NANCAST_WRAP(result, name, callee, parameters, arguments, call)   \
    extern "C" __device__ result callee parameters;                       \
    extern "C" __host__ __device__ __forceinline__ result name parameters \
        noexcept(noexcept(name arguments)) { return call; }
// The overloads for floats are the C++ library's own, and line tables name them already.
#define NANCAST_FOR_FLOAT(...)
#endif
#define NANCAST_PAIR(name, callee, result, parameters, arguments)               \
    NANCAST_WRAP(result(double), name, __nv_##name, parameters(double), arguments, \
                 parameters##_CALL(__nv_##name, __nv_##name, arguments))        \
    NANCAST_WRAP(result(float), name##f, callee, parameters(float), arguments,  \
                 parameters##_CALL(callee, __nv_##name, arguments))
#define NANCAST_TRIO(name, callee, result, parameters, arguments) \
    NANCAST_PAIR(name, callee, result, parameters, arguments)     \
    NANCAST_FOR_FLOAT(result(float), name, parameters(float), arguments)

#define NANCAST_PLAIN(name, ...) NANCAST_PAIR(name, __nv_##name##f, __VA_ARGS__)
#define NANCAST_OVERLOAD(name, ...) NANCAST_TRIO(name, __nv_##name##f, __VA_ARGS__)
#ifdef NANCAST_FAST_INTRINSICS
#define NANCAST_SWITCHED(name, ...) NANCAST_TRIO(name, __nv_fast_##name##f, __VA_ARGS__)
#else
#define NANCAST_SWITCHED NANCAST_OVERLOAD
#endif

#define NANCAST_T(T) T
#define NANCAST_VOID(T) void
#define NANCAST_X(T) (T x)
#define NANCAST_XY(T) (T x, T y)
#define NANCAST_XYZ(T) (T x, T y, T z)
#define NANCAST_XYZW(T) (T x, T y, T z, T w)
#define NANCAST_XN(T) (T x, int n)
#define NANCAST_NX(T) (int n, T x)
#define NANCAST_NP(T) (int n, const T* p)
#define NANCAST_XP(T) (T x, T* p)
#define NANCAST_XE(T) (T x, int* e)
#define NANCAST_XYQ(T) (T x, T y, int* q)
#define NANCAST_XSC(T) (T x, T* s, T* c)
#define NANCAST_UNARY(name) NANCAST_OVERLOAD(name, NANCAST_T, NANCAST_X, (x))
#define NANCAST_BINARY(name) NANCAST_OVERLOAD(name, NANCAST_T, NANCAST_XY, (x, y))

NANCAST_UNARY(acos) NANCAST_UNARY(acosh) NANCAST_UNARY(asin) NANCAST_UNARY(asinh)
NANCAST_UNARY(atan) NANCAST_UNARY(atanh) NANCAST_UNARY(cbrt) NANCAST_UNARY(cosh)
NANCAST_UNARY(cospi) NANCAST_UNARY(erf) NANCAST_UNARY(erfc) NANCAST_UNARY(erfcinv)
NANCAST_UNARY(erfcx) NANCAST_UNARY(erfinv) NANCAST_UNARY(exp2) NANCAST_UNARY(expm1)
NANCAST_UNARY(lgamma) NANCAST_UNARY(log1p) NANCAST_UNARY(logb) NANCAST_UNARY(normcdf)
NANCAST_UNARY(normcdfinv) NANCAST_UNARY(rcbrt) NANCAST_UNARY(round) NANCAST_UNARY(rsqrt)
NANCAST_UNARY(sinh) NANCAST_UNARY(sinpi) NANCAST_UNARY(tgamma) NANCAST_UNARY(j0)
NANCAST_UNARY(j1) NANCAST_UNARY(y0) NANCAST_UNARY(y1)
NANCAST_UNARY(cyl_bessel_i0) NANCAST_UNARY(cyl_bessel_i1)

NANCAST_BINARY(atan2) NANCAST_BINARY(fdim) NANCAST_BINARY(fmod) NANCAST_BINARY(hypot)
NANCAST_BINARY(nextafter) NANCAST_BINARY(remainder)

NANCAST_OVERLOAD(ldexp, NANCAST_T, NANCAST_XN, (x, n))
NANCAST_OVERLOAD(scalbn, NANCAST_T, NANCAST_XN, (x, n))
NANCAST_OVERLOAD(sincospi, NANCAST_VOID, NANCAST_XSC, (x, s, c))
NANCAST_OVERLOAD(jn, NANCAST_T, NANCAST_NX, (n, x))
NANCAST_OVERLOAD(yn, NANCAST_T, NANCAST_NX, (n, x))
NANCAST_OVERLOAD(modf, NANCAST_T, NANCAST_XP, (x, p))
NANCAST_OVERLOAD(frexp, NANCAST_T, NANCAST_XE, (x, e))
NANCAST_OVERLOAD(remquo, NANCAST_T, NANCAST_XYQ, (x, y, q))
NANCAST_PLAIN(norm, NANCAST_T, NANCAST_NP, (n, p))
NANCAST_PLAIN(rnorm, NANCAST_T, NANCAST_NP, (n, p))
NANCAST_PLAIN(rhypot, NANCAST_T, NANCAST_XY, (x, y))
NANCAST_PLAIN(norm3d, NANCAST_T, NANCAST_XYZ, (x, y, z))
NANCAST_PLAIN(rnorm3d, NANCAST_T, NANCAST_XYZ, (x, y, z))
NANCAST_PLAIN(norm4d, NANCAST_T, NANCAST_XYZW, (x, y, z, w))
NANCAST_PLAIN(rnorm4d, NANCAST_T, NANCAST_XYZW, (x, y, z, w))

// libdevice has no scalbln, so the compiler limits the exponent and calls scalbn.
#define NANCAST_LIMITED(n) (n > 2147483647L ? 2147483647 : n < -2147483648L ? -2147483647 - 1 : int(n))
#ifdef __CUDACC_RTC__
extern "C" __forceinline__ float scalblnf(float x, long n) { return __nv_scalbnf(x, NANCAST_LIMITED(n)); }
extern "C" __forceinline__ double scalbln(double x, long n) { return __nv_scalbn(x, NANCAST_LIMITED(n)); }
__forceinline__ float scalbln(float x, long n) { return scalblnf(x, n); }
#endif

// Those that --use_fast_math replaces.
NANCAST_SWITCHED(cos, NANCAST_T, NANCAST_X, (x))
NANCAST_SWITCHED(exp, NANCAST_T, NANCAST_X, (x))
NANCAST_SWITCHED(exp10, NANCAST_T, NANCAST_X, (x))
NANCAST_SWITCHED(log, NANCAST_T, NANCAST_X, (x))
NANCAST_SWITCHED(log10, NANCAST_T, NANCAST_X, (x))
NANCAST_SWITCHED(log2, NANCAST_T, NANCAST_X, (x))
NANCAST_SWITCHED(sin, NANCAST_T, NANCAST_X, (x))
NANCAST_SWITCHED(tan, NANCAST_T, NANCAST_X, (x))
NANCAST_SWITCHED(tanh, NANCAST_T, NANCAST_X, (x))
NANCAST_SWITCHED(pow, NANCAST_T, NANCAST_XY, (x, y))
NANCAST_SWITCHED(sincos, NANCAST_VOID, NANCAST_XSC, (x, s, c))

// Intrinsics of two or three instructions.
#ifdef __CUDACC_RTC__
#define NANCAST_FAST(name, parameters, arguments) \
    NANCAST_WRAP(float, __##name, __nv_fast_##name, parameters, arguments, __nv_fast_##name arguments)
#else
// nvcc keeps these as built-ins, so the wrappers need other names.
#define NANCAST_FAST(name, parameters, arguments) \
    __device__ __forceinline__ float nancast___##name parameters { return __##name arguments; }
#endif
NANCAST_FAST(powf, (float x, float y), (x, y))
NANCAST_FAST(expf, (float x), (x)) NANCAST_FAST(exp10f, (float x), (x))
NANCAST_FAST(logf, (float x), (x)) NANCAST_FAST(log10f, (float x), (x))
NANCAST_FAST(tanf, (float x), (x))
#ifndef __CUDACC_RTC__
#define __powf nancast___powf
#define __expf nancast___expf
#define __exp10f nancast___exp10f
#define __logf nancast___logf
#define __log10f nancast___log10f
#define __tanf nancast___tanf
#endif
// clang-format on

#endif
