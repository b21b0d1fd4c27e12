// NVIDIA's header libraries, held to what the host computes.
#include <thrust/device_ptr.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cub/device/device_scan.cuh>
#include <numeric>

#include "checks.h"

#if __has_include(<curand_kernel.h>)
// This makes cuRAND's functions the host's too.
#define QUALIFIERS static __forceinline__ __host__ __device__
#include <curand_kernel.h>

__global__ void seed_states(curandState* states) {
    curand_init(1984, threadIdx.x, 0, &states[threadIdx.x]);
}

__global__ void draw(curandState* states, unsigned* first, float* means) {
    curandState& state = states[threadIdx.x];
    first[threadIdx.x] = curand(&state);
    for (int i = 0; i < 64; ++i) {
        const float normal = curand_normal(&state);
        atomicAdd(&means[0], curand_uniform(&state) / 4096);
        atomicAdd(&means[1], normal * normal / 4096);
    }
}

void random_numbers() {
    curandState* states = on_device(std::vector<curandState>(64));
    unsigned* first = on_device(std::vector<unsigned>(64));
    float* means = on_device(std::vector<float>(2));
    seed_states<<<1, 64>>>(states);
    draw<<<1, 64>>>(states, first, means);
    const std::vector<unsigned> drawn = on_host(first, 64);
    for (unsigned thread = 0; thread < 64; ++thread) {
        curandState state;
        curand_init(1984, thread, 0, &state);
        EQUAL(drawn[thread], curand(&state));
    }
    CHECK(std::abs(on_host(means, 2)[0] - 0.5f) < 0.02f);
    CHECK(std::abs(on_host(means, 2)[1] - 1) < 0.1f);
}
#else
void random_numbers() {
    std::puts("the toolkit has no cuRAND");
    std::exit(cannot_run);
}
#endif

std::vector<int> scrambled(size_t count) {
    std::vector<int> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = static_cast<int>(i * 7919 % 1009) - 500;
    return values;
}

void cub_scan() {
    constexpr int count = 30'000;
    std::vector<int> values = scrambled(count);
    int *in = on_device(values), *out = on_device(values);
    size_t size = 0;
    OK(cub::DeviceScan::ExclusiveSum(nullptr, size, in, out, count));
    OK(cub::DeviceScan::ExclusiveSum(on_device(std::vector<char>(size)), size, in, out, count));
    std::exclusive_scan(values.begin(), values.end(), values.begin(), 0);
    CHECK(on_host(out, count) == values);
}

void thrust_sort_and_reduce() {
    constexpr int count = 20'000;
    std::vector<int> values = scrambled(count);
    const thrust::device_ptr<int> start(on_device(values));
    EQUAL(thrust::reduce(start, start + count), std::reduce(values.begin(), values.end()));
    thrust::sort(start, start + count);
    std::sort(values.begin(), values.end());
    CHECK(on_host(start.get(), count) == values);
}

int main(int argc, char** argv) {
    return run_case(argc, argv,
                    {CASE(random_numbers), CASE(cub_scan), CASE(thrust_sort_and_reduce)});
}
