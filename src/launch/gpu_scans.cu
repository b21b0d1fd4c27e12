#include "cuda/select.cuh"
#include "launch/gpu_scans.h"

namespace nancast {
namespace {

constexpr unsigned scan_threads = 256;

struct StartsRun {
    const uint4* records;

    __device__ bool operator()(unsigned index) const {
        if (index == 0) return true;
        const uint4 a = records[index - 1], b = records[index];
        return a.x != b.x || a.y != b.y || a.z != b.z || a.w != b.w;
    }
};

__global__ void gather_records(const uint4* records, const unsigned* starts, size_t count,
                               uint4* gathered) {
    const unsigned run = blockIdx.x * scan_threads + threadIdx.x;
    if (run < count) gathered[run] = records[starts[run]];
}

__global__ void add_up_differing(Layout layout, const uint32_t* a, const uint32_t* b, size_t count,
                                 unsigned* total) {
    const size_t index = blockIdx.x * scan_threads + threadIdx.x, word = index * layout.words;
    const int found =
        __syncthreads_count(index < count && !same_element(layout, a + word, b + word));
    if (threadIdx.x == 0 && found > 0) atomicAdd(total, unsigned(found));
}

unsigned blocks_for(size_t count) {
    return unsigned((count + scan_threads - 1) / scan_threads);
}

}  // namespace

std::vector<uint32_t> GpuScans::run_starts(const void* records, size_t count) {
    const StartsRun test{static_cast<const uint4*>(records)};
    return starts_.download<uint32_t>(cuda::select_indices(count, test, starts_, scratch_));
}

void GpuScans::gather(const void* records, void* target, size_t count) {
    scratch_.reserve(count * sizeof(uint4));
    gather_records<<<blocks_for(count), scan_threads>>>(
        static_cast<const uint4*>(records), starts_.as<unsigned>(), count, scratch_.as<uint4>());
    cuda::check_runtime(cudaGetLastError(), "gathering records");
    scratch_.download(target, count * sizeof(uint4));
}

uint32_t GpuScans::count_differing(Layout layout, const void* a, const void* b, size_t count) {
    scratch_.reserve(sizeof(unsigned));
    scratch_.clear(sizeof(unsigned));
    add_up_differing<<<blocks_for(count), scan_threads>>>(layout, static_cast<const uint32_t*>(a),
                                                          static_cast<const uint32_t*>(b), count,
                                                          scratch_.as<unsigned>());
    cuda::check_runtime(cudaGetLastError(), "comparing outputs");
    return scratch_.download<uint32_t>(1)[0];
}

}  // namespace nancast
