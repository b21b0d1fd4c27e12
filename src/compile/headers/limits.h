#pragma once

// clang-format off
namespace std {

template <class T> struct numeric_limits;

#define NANCAST_LIMITS(T, least, lowest_value, most, step, infinite, nan, tiny) \
    template <> struct numeric_limits<T> {                                      \
        static constexpr bool is_specialized = true;                            \
        static constexpr bool is_integer = nancast_compat::integer<T>;          \
        static constexpr bool is_signed = lowest_value < 0;                     \
        static constexpr bool has_infinity = !is_integer;                       \
        static constexpr bool has_quiet_NaN = !is_integer;                      \
        static constexpr T min() { return least; }                              \
        static constexpr T lowest() { return lowest_value; }                    \
        static constexpr T max() { return most; }                               \
        static constexpr T epsilon() { return step; }                           \
        static constexpr T infinity() { return infinite; }                      \
        static constexpr T quiet_NaN() { return nan; }                          \
        static constexpr T denorm_min() { return tiny; }                        \
    };
#define NANCAST_INTEGER_LIMITS(T, least, most) NANCAST_LIMITS(T, least, least, most, 0, 0, 0, 0)

NANCAST_LIMITS(float, 0x1p-126F, -0x1.fffffep127F, 0x1.fffffep127F, 0x1p-23F, INFINITY, NAN, 0x1p-149F)
NANCAST_LIMITS(double, 0x1p-1022, -0x1.fffffffffffffp1023, 0x1.fffffffffffffp1023, 0x1p-52, HUGE_VAL,
               __builtin_bit_cast(double, 0x7ff8000020000000ULL), 0x1p-1074)
NANCAST_INTEGER_LIMITS(signed char, SCHAR_MIN, SCHAR_MAX)
NANCAST_INTEGER_LIMITS(unsigned char, 0, UCHAR_MAX)
NANCAST_INTEGER_LIMITS(short, SHRT_MIN, SHRT_MAX)
NANCAST_INTEGER_LIMITS(unsigned short, 0, USHRT_MAX)
NANCAST_INTEGER_LIMITS(int, INT_MIN, INT_MAX)
NANCAST_INTEGER_LIMITS(unsigned, 0, UINT_MAX)
NANCAST_INTEGER_LIMITS(long, LONG_MIN, LONG_MAX)
NANCAST_INTEGER_LIMITS(unsigned long, 0, ULONG_MAX)
NANCAST_INTEGER_LIMITS(long long, LLONG_MIN, LLONG_MAX)
NANCAST_INTEGER_LIMITS(unsigned long long, 0, ULLONG_MAX)

}  // namespace std
// clang-format on
