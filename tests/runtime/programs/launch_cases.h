// Launches, streams, threads, printing and faults.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <thread>

#include "memory_cases.h"

__global__ void __launch_bounds__(64) reverse(int* values) {
    __shared__ int first[16];
    extern __shared__ int second[];
    first[threadIdx.x] = second[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = first[15 - threadIdx.x] + second[15 - threadIdx.x];
}

__global__ void greet(int number) {
    printf("kernel %d %.1f\n", number, 0.5f);
}

__global__ void insist(int allowed) {
    assert(blockIdx.x + threadIdx.x < allowed);
}

__global__ void give_up() {
    __trap();
}

inline int launch_and_give(int* values, int amount) {
    add<<<1, 1>>>(values, 100);
    return amount;
}

inline void launches() {
    int* values = on_device(counting<int>(16));
    int amount = 1;
    void* arguments[] = {&values, &amount};
    OK(cudaLaunchKernel(reinterpret_cast<void*>(add), 2, 8, arguments));
    cudaLaunchConfig_t shape{};
    shape.gridDim = 1;
    shape.blockDim = 16;
    OK(cudaLaunchKernelEx(&shape, add, values, 2));
    add<<<4, 4>>>(values, launch_and_give(values, 4));
    reverse<<<1, 16, 64>>>(values);
    EQUAL(on_host(values, 16)[0], 2 * 22);
    EQUAL(on_host(values, 16)[15], 2 * 107);

    cudaFuncAttributes attributes{};
    OK(cudaFuncGetAttributes(&attributes, reverse));
    EQUAL(attributes.sharedSizeBytes, 64);
    EQUAL(attributes.maxThreadsPerBlock, 64);
    EQUAL(attributes.ptxVersion, 90);
    int blocks = 0;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 0));
    EQUAL(blocks, 8);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 47 << 10));
    EQUAL(blocks, 4);

    reverse<<<1, 16, 60'000>>>(values);
    FAILS(cudaErrorInvalidValue, cudaGetLastError());
    OK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 60'000));
    reverse<<<1, 16, 60'000>>>(values);
    OK(cudaGetLastError());
    reverse<<<1, 65, 64>>>(values);
    FAILS(cudaErrorInvalidValue, cudaGetLastError());
    const cudaError_t bad_shape =
        CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
    for (const dim3 block : {dim3(0), dim3(1025), dim3(33, 32), dim3(1, 1, 65)}) {
        add<<<1, block>>>(values, 1);
        FAILS(bad_shape, cudaGetLastError());
    }
    add<<<dim3(1, 65536), 1>>>(values, 1);
    FAILS(bad_shape, cudaGetLastError());
    OK(cudaDeviceSynchronize());
}

inline void device_queries() {
    cudaDeviceProp properties{};
    int count = 0, threads = 0;
    OK(cudaGetDeviceCount(&count));
    OK(cudaGetDeviceProperties(&properties, 0));
    OK(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerBlock, 0));
    EQUAL(threads, 1024);
    EQUAL(properties.warpSize, 32);
    EQUAL(properties.sharedMemPerBlock, 48 << 10);
    size_t limit = 0;
    OK(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    EQUAL(limit, 8 << 20);
    OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    OK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    EQUAL(limit, 4096);

    // The last error outlasts a call that succeeds, and belongs to its thread.
    CHECK(cudaSetDevice(count) == cudaErrorInvalidDevice);
    OK(cudaSetDevice(0));
    std::thread([] { OK(cudaGetLastError()); }).join();
    CHECK(cudaPeekAtLastError() == cudaErrorInvalidDevice);
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
    OK(cudaGetLastError());
    CHECK(std::strcmp(cudaGetErrorName(cudaErrorAssert), "cudaErrorAssert") == 0);
    CHECK(std::strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory") == 0);
}

inline void streams() {
    cudaStream_t stream = nullptr;
    cudaEvent_t start = nullptr, end = nullptr;
    int* value = nullptr;
    unsigned flags = 0;
    float milliseconds = 0;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(cudaStreamGetFlags(stream, &flags));
    EQUAL(flags, cudaStreamNonBlocking);
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, end));
    OK(cudaMallocHost(&value, 4));
    *value = 1;

    OK(cudaEventRecord(start, stream));
    add<<<1, 1, 0, stream>>>(value, 2);
    const auto triple_slowly = [](void* data) {
        usleep(20'000);
        *static_cast<int*>(data) *= 3;
    };
    OK(cudaLaunchHostFunc(stream, triple_slowly, value));
    const auto negate = [](cudaStream_t, cudaError_t, void* data) {
        *static_cast<int*>(data) *= -1;
    };
    OK(cudaStreamAddCallback(stream, negate, value, 0));
    OK(cudaEventRecord(end, stream));
    OK(cudaStreamWaitEvent(nullptr, end));
    add<<<1, 1>>>(value, 1);
    OK(cudaStreamSynchronize(nullptr));
    EQUAL(*value, -8);
    OK(cudaEventSynchronize(end));
    OK(cudaStreamQuery(stream));
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    CHECK(milliseconds >= 19 && milliseconds < 19'000);
    OK(cudaEventDestroy(start));
    OK(cudaStreamDestroy(stream));
}

inline void four_threads() {
    std::vector<std::thread> threads;
    for (int amount = 1; amount <= 4; ++amount) {
        threads.emplace_back([amount] {
            int* values = on_device(std::vector<int>(64));
            for (int i = 0; i < 200; ++i) add<<<2, 32, 0, cudaStreamPerThread>>>(values, amount);
            OK(cudaStreamSynchronize(cudaStreamPerThread));
            CHECK(on_host(values, 64) == std::vector(64, 200 * amount));
            OK(cudaFree(values));
        });
    }
    for (std::thread& thread : threads) thread.join();
}

inline void forking() {
    int* values = on_device(std::vector<int>(64));
    add<<<2, 32>>>(values, 1);
    OK(cudaDeviceSynchronize());
    if (fork() == 0) _exit(cudaMalloc(&values, 4));
    int status = 0;
    wait(&status);
    EQUAL(WEXITSTATUS(status), cudaErrorInitializationError);
    add<<<2, 32>>>(values, 1);
    EQUAL(on_host(values, 64)[63], 2);
}

inline void printing() {
    greet<<<1, 1>>>(1);
    std::puts("host 1");
    OK(cudaDeviceSynchronize());
    std::puts("host 2");
    greet<<<1, 1>>>(2);
    int value = 0;
    OK(cudaMemcpyFromSymbol(&value, total, 4));
    std::puts("host 3");
}

inline void check_sticky(cudaError_t fault) {
    void* memory = nullptr;
    FAILS(fault, cudaDeviceSynchronize());
    FAILS(fault, cudaMalloc(&memory, 4));
    FAILS(fault, cudaDeviceSynchronize());
}

inline void illegal_address() {
    add<<<1, 1>>>(nullptr, 1);
    check_sticky(cudaErrorIllegalAddress);
}

inline void misaligned_address() {
    add<<<1, 1>>>(reinterpret_cast<int*>(on_device(std::vector<char>(16)) + 1), 1);
    check_sticky(cudaErrorMisalignedAddress);
}

inline void trap() {
    give_up<<<1, 1>>>();
    check_sticky(cudaErrorLaunchFailure);
}

inline void assertion() {
    insist<<<2, 4>>>(4);
    check_sticky(cudaErrorAssert);
}
