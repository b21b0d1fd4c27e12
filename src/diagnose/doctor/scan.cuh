// The body of both builds. Each wraps CUB in a namespace of its own, or the linker would keep only
// one copy of each kernel.
#pragma once

#include <cub/device/device_scan.cuh>

#include "diagnose/doctor/scan.h"

namespace nancast {
namespace {

template <class T>
int exclusive_sum(void* storage, size_t& storage_bytes, const T* in, T* out, int count) {
    return CUB_NS_QUALIFIER::DeviceScan::ExclusiveSum(storage, storage_bytes, in, out, count);
}

ScanBuild this_build() {
    return {exclusive_sum<float>, exclusive_sum<double>, exclusive_sum<int>,
            __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__,  __CUDACC_VER_BUILD__};
}

}  // namespace
}  // namespace nancast
