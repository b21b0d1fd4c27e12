// The same types as <cuda/std/cstdint> declares under NVRTC, so that both can be included.
#pragma once

#define NANCAST_INTEGER(name, type) \
    typedef type name;              \
    namespace std {                 \
    using ::name;                   \
    }
#define NANCAST_INTEGERS(bits, type)                     \
    NANCAST_INTEGER(int##bits##_t, signed type)          \
    NANCAST_INTEGER(uint##bits##_t, unsigned type)       \
    NANCAST_INTEGER(int_least##bits##_t, signed type)    \
    NANCAST_INTEGER(uint_least##bits##_t, unsigned type) \
    NANCAST_INTEGER(int_fast##bits##_t, signed type)     \
    NANCAST_INTEGER(uint_fast##bits##_t, unsigned type)

NANCAST_INTEGERS(8, char)
NANCAST_INTEGERS(16, short)
NANCAST_INTEGERS(32, int)
NANCAST_INTEGERS(64, long long)
NANCAST_INTEGER(intptr_t, long long)
NANCAST_INTEGER(uintptr_t, unsigned long long)
NANCAST_INTEGER(intmax_t, long long)
NANCAST_INTEGER(uintmax_t, unsigned long long)

#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LLONG_MIN
#define INT64_MAX LLONG_MAX
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_C(value) value##LL
#define UINT64_C(value) value##ULL
