// Keeps a kernel's printf quiet, except in the pixel that is replayed.
#pragma once

#ifndef __CUDACC_RTC__
// The macro would break these headers' declarations, and host functions may call it too.
#include <cassert>
#include <cstdio>
#pragma nv_diag_suppress 20091
#endif

extern "C" {
__constant__ int nancast_printing;
}

// A null format prints nothing. The call stays, since what it does to the optimiser is often the
// very thing that the user has come to see.
#define printf(format, ...) \
    printf(::nancast_printing != 0 ? (format) : nullptr __VA_OPT__(, ) __VA_ARGS__)
