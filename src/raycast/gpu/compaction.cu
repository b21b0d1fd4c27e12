#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_select.cuh>

#include "cuda/runtime.h"
#include "raycast/gpu/compaction.h"

namespace nancast::gpu {
namespace {

constexpr U32 compaction_threads = 256;

struct StartsRun {
    const uint4* records;
    __device__ bool operator()(U32 index) const {
        if (index == 0) return true;
        const uint4 a = records[index - 1], b = records[index];
        return a.x != b.x || a.y != b.y || a.z != b.z || a.w != b.w;
    }
};
static_assert(sizeof(WatchRecord) == sizeof(uint4));

__global__ void gather_records(const WatchRecord* records, const U32* starts, U32 count,
                               WatchRecord* gathered) {
    const U32 run = blockIdx.x * compaction_threads + threadIdx.x;
    if (run < count) gathered[run] = records[starts[run]];
}

__global__ void add_up_differing(const Pixel* first, const Pixel* second, U32 area, U32* total) {
    const U32 index = blockIdx.x * compaction_threads + threadIdx.x;
    const int count = __syncthreads_count(index < area && !same_pixel(first[index], second[index]));
    if (threadIdx.x == 0 && count > 0) atomicAdd(total, U32(count));
}

U32 blocks_for(size_t count) {
    return pieces(U32(count), compaction_threads);
}

}  // namespace

PatchedFrame Compaction::runs_of(const WatchRecord* records, size_t area) {
    count_.reserve(sizeof(U32));
    starts_.reserve(area * sizeof(U32));
    size_t bytes = 0;
    const auto select = [&](void* scratch) {
        cuda::check_runtime(
            cub::DeviceSelect::If(scratch, bytes, thrust::counting_iterator<U32>(0),
                                  starts_.as<U32>(), count_.as<U32>(), int(area),
                                  StartsRun{reinterpret_cast<const uint4*>(records)}),
            "cub::DeviceSelect");
    };
    select(nullptr);
    scratch_.reserve(bytes);
    select(scratch_.as<void>());

    const U32 count = count_.download<U32>(1)[0];
    records_.reserve(count * sizeof(WatchRecord));
    gather_records<<<blocks_for(count), compaction_threads>>>(records, starts_.as<U32>(), count,
                                                              records_.as<WatchRecord>());
    cuda::check_runtime(cudaGetLastError(), "gathering records");
    return {starts_.download<U32>(count), records_.download<WatchRecord>(count)};
}

U32 Compaction::count_differing(const Pixel* first, const Pixel* second, size_t area) {
    count_.reserve(sizeof(U32));
    count_.clear(sizeof(U32));
    add_up_differing<<<blocks_for(area), compaction_threads>>>(first, second, U32(area),
                                                               count_.as<U32>());
    cuda::check_runtime(cudaGetLastError(), "comparing frames");
    return count_.download<U32>(1)[0];
}

}  // namespace nancast::gpu
