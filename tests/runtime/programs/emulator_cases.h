// What holds only for the stand-in, and not on a GPU.
#pragma once

#include "launch_cases.h"

__global__ void read_counter(unsigned* out) {
    asm volatile("mov.u32 %0, %%pm0;" : "=r"(*out));
}

inline void fresh_memory() {
    cudaDeviceProp properties{};
    OK(cudaGetDeviceProperties(&properties, 0));
    CHECK(std::strcmp(properties.name, "nancast emulator") == 0);
    EQUAL(10 * properties.major + properties.minor, 90);

    int *freed = on_device(counting<int>(64)), *next = nullptr;
    OK(cudaFree(freed));
    OK(cudaMalloc(&next, 256));
    CHECK(next != freed);
    CHECK(on_host(next, 64) == std::vector<int>(64));

    cudaStream_t stream = nullptr;
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamDestroy(stream));
    FAILS(cudaErrorInvalidResourceHandle, cudaStreamSynchronize(stream));
}

inline void small_overrun() {
    int* values = on_device(std::vector<int>(64));
    on_device(std::vector<int>(64));
    add<<<1, 65>>>(values, 1);
    OK(cudaGetLastError());
    check_sticky(cudaErrorIllegalAddress);

    OK(cudaDeviceReset());
    FAILS(cudaErrorInvalidValue, cudaFree(values));
    values = on_device(std::vector<int>(64));
    add<<<1, 64>>>(values, 1);
    EQUAL(on_host(values, 64)[63], 1);
}

inline void missing_call() {
    cudaGraph_t graph = nullptr;
    CHECK(cudaGraphCreate(&graph, 0) == cudaErrorNotSupported);
    FAILS(cudaErrorNotSupported, cudaGetLastError());
    FAILS(cudaErrorNotSupported, cudaGraphCreate(&graph, 0));
    OK(cudaDeviceSynchronize());
}

inline void missing_instruction() {
    read_counter<<<1, 1>>>(on_device(std::vector<unsigned>(1)));
    FAILS(cudaErrorNotSupported, cudaGetLastError());
    check_sticky(cudaErrorNotSupported);
}
