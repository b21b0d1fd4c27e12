// CUB's exclusive sum, built twice by nvcc. Only for builds with NANCAST_CUDA.
#pragma once

#include <cstddef>

namespace nancast {

/// As cub::DeviceScan::ExclusiveSum, with a cudaError_t for a result.
template <class T>
using ExclusiveSum = int (*)(void* storage, size_t& storage_bytes, const T* in, T* out, int count);

struct ScanBuild {
    ExclusiveSum<float> of_floats;
    ExclusiveSum<double> of_doubles;
    ExclusiveSum<int> of_ints;
    int nvcc_major, nvcc_minor, nvcc_build;
};

ScanBuild optimised_scan();
ScanBuild debug_scan();

}  // namespace nancast
