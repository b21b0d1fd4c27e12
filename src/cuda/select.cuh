#pragma once

#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_select.cuh>

#include "cuda/buffer.h"
#include "cuda/runtime.h"

namespace nancast::cuda {

/// Fills `indices` with those below `count` that pass the test, in order, and says how many they
/// are. Both buffers grow as needed.
template <class Test>
size_t select_indices(size_t count, Test test, Buffer& indices, Buffer& scratch) {
    // The total goes after the indices.
    indices.reserve((count + 1) * sizeof(unsigned));
    unsigned* const total = indices.as<unsigned>() + count;
    size_t bytes = 0;
    const auto select = [&](void* storage) {
        check_runtime(cub::DeviceSelect::If(storage, bytes, thrust::counting_iterator<unsigned>(0),
                                            indices.as<unsigned>(), total, int(count), test),
                      "cub::DeviceSelect");
    };
    select(nullptr);
    scratch.reserve(bytes);
    select(scratch.as<void>());
    unsigned selected = 0;
    check_runtime(cudaMemcpy(&selected, total, sizeof selected, cudaMemcpyDeviceToHost),
                  "cudaMemcpy");
    return selected;
}

}  // namespace nancast::cuda
