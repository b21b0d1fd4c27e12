// Allocations, copies and symbols.
#pragma once

#include <cstdint>

#include "checks.h"

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int total = 100;
__managed__ int shared_count = 7;

__global__ void add(int* values, int amount) {
    values[blockIdx.x * blockDim.x + threadIdx.x] += amount;
}

__global__ void use_symbols(const int* through_pointer) {
    total += table[0] + table[3] + *through_pointer;
    shared_count *= 2;
}

inline cudaMemoryType type_of(const void* pointer) {
    cudaPointerAttributes attributes{};
    OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

inline void allocations() {
    int *plain = nullptr, *managed = nullptr, *pinned = nullptr, *ordered = nullptr,
        *pooled = nullptr;
    alignas(4096) static int registered[1024];
    cudaMemPool_t pool = nullptr;
    OK(cudaMalloc(&plain, 128));
    OK(cudaMallocManaged(&managed, 128));
    OK(cudaMallocHost(&pinned, 128));
    OK(cudaHostRegister(registered, sizeof registered, cudaHostRegisterMapped));
    OK(cudaMallocAsync(&ordered, 128, nullptr));
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    OK(cudaMallocFromPoolAsync(&pooled, 128, pool, nullptr));
    int* mapped = nullptr;
    OK(cudaHostGetDevicePointer(&mapped, registered, 0));
    for (int* memory : {plain, managed, pinned, mapped, ordered, pooled}) {
        EQUAL(reinterpret_cast<uintptr_t>(memory) % 256, 0);
        OK(cudaMemset(memory, 1, 128));
        add<<<2, 16>>>(memory, 2);
        int last = 0;
        OK(cudaMemcpy(&last, memory + 31, 4, cudaMemcpyDefault));
        EQUAL(last, 0x01010103);
    }
    OK(cudaDeviceSynchronize());
    EQUAL(managed[0] + pinned[0] + registered[0], 3 * 0x01010103);

    EQUAL(type_of(plain + 5), cudaMemoryTypeDevice);
    EQUAL(type_of(managed), cudaMemoryTypeManaged);
    EQUAL(type_of(pinned), cudaMemoryTypeHost);
    EQUAL(type_of(registered), cudaMemoryTypeHost);
    EQUAL(type_of(&pool), cudaMemoryTypeUnregistered);
#if CUDART_VERSION >= 13000
    const cudaMemLocation device{cudaMemLocationTypeDevice, 0};
    OK(cudaMemPrefetchAsync(managed, 128, device, 0));
    OK(cudaMemAdvise(managed, 128, cudaMemAdviseSetReadMostly, device));
#endif
    uint64_t threshold = uint64_t{1} << 40, kept = 0;
    OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
    CHECK(kept == threshold);

    FAILS(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(registered, sizeof registered, 0));
    FAILS(cudaErrorInvalidValue, cudaFree(plain + 1));
    FAILS(cudaErrorInvalidValue, cudaFree(&pool));
    FAILS(cudaErrorInvalidValue, cudaFreeHost(plain));
    OK(cudaFree(plain));
    FAILS(cudaErrorInvalidValue, cudaFree(plain));
    OK(cudaFree(managed));
    OK(cudaFreeHost(pinned));
    OK(cudaHostUnregister(registered));
    FAILS(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(registered));
    OK(cudaFreeAsync(ordered, nullptr));
    OK(cudaFreeAsync(pooled, nullptr));
    OK(cudaFree(nullptr));

    FAILS(cudaErrorMemoryAllocation, cudaMalloc(&plain, size_t{1} << 46));
    OK(cudaMalloc(&plain, 0));
    CHECK(plain == nullptr);
    size_t available = 0, capacity = 0;
    OK(cudaMemGetInfo(&available, &capacity));
    CHECK(available > 0 && available <= capacity);
}

inline void linear_copies() {
    const std::vector<int> source = counting<int>(24);
    int *first = on_device(source), *second = on_device(std::vector<int>(24));
    OK(cudaMemcpy(second, first + 4, 8, cudaMemcpyDeviceToDevice));
    OK(cudaMemcpyPeer(second + 2, 0, first + 9, 0, 4));
    OK(cudaMemcpyAsync(second + 3, &source[20], 4, cudaMemcpyHostToDevice));
    CHECK(on_host(second, 5) == std::vector{4, 5, 9, 20, 0});

    std::vector<int> back(25);
    FAILS(cudaErrorInvalidValue, cudaMemcpy(back.data(), first, 100, cudaMemcpyDeviceToHost));
    FAILS(cudaErrorInvalidValue, cudaMemcpy(back.data(), first, 4, cudaMemcpyHostToDevice));
    FAILS(cudaErrorInvalidValue, cudaMemcpy(nullptr, first, 4, cudaMemcpyDeviceToHost));
    FAILS(cudaErrorInvalidValue, cudaMemset(first, 0, 100));
    FAILS(cudaErrorInvalidMemcpyDirection, cudaMemcpy(first, second, 4, cudaMemcpyKind(7)));
    OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyDeviceToHost));
}

inline void pitched_copies() {
    std::vector<int> source = counting<int>(24), back(6);
    char* rows = nullptr;
    size_t pitch = 0;
    OK(cudaMallocPitch(&rows, &pitch, 12, 2));
    EQUAL(pitch, 512);
    OK(cudaMemcpy2D(rows, pitch, source.data(), 16, 12, 2, cudaMemcpyHostToDevice));
    OK(cudaMemset2D(rows + 4, pitch, 0xff, 4, 2));
    OK(cudaMemcpy2D(back.data(), 12, rows, pitch, 12, 2, cudaMemcpyDeviceToHost));
    CHECK(back == std::vector{0, -1, 2, 4, -1, 6});
    FAILS(cudaErrorInvalidPitchValue,
          cudaMemcpy2D(rows, pitch, source.data(), 8, 12, 2, cudaMemcpyHostToDevice));

    // A box of 4 x 3 x 2 goes to pitched memory, and from there to an array.
    cudaMemcpy3DParms up{};
    up.srcPtr = {source.data(), 16, 4, 3};
    up.extent = {16, 3, 2};
    up.kind = cudaMemcpyHostToDevice;
    OK(cudaMalloc3D(&up.dstPtr, up.extent));
    OK(cudaMemcpy3D(&up));
    OK(cudaMemset3D(up.dstPtr, 0xff, {8, 2, 2}));
    cudaMemcpy3DParms across{};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    across.srcPtr = up.dstPtr;
    across.extent = {4, 3, 2};
    across.kind = cudaMemcpyDeviceToDevice;
    OK(cudaMalloc3DArray(&across.dstArray, &format, across.extent));
    OK(cudaMemcpy3D(&across));
    cudaMemcpy3DParms down{};
    down.srcArray = across.dstArray;
    down.srcPos = {1, 1, 1};
    down.dstPtr = {back.data(), 12, 3, 2};
    down.extent = {3, 2, 1};
    down.kind = cudaMemcpyDeviceToHost;
    OK(cudaMemcpy3D(&down));
    CHECK(back == std::vector{-1, 18, 19, 21, 22, 23});
    down.srcPos.x = 2;
    FAILS(cudaErrorInvalidValue, cudaMemcpy3D(&down));

    cudaArray_t flat = nullptr;
    OK(cudaMallocArray(&flat, &format, 4, 6));
    OK(cudaMemcpy2DToArray(flat, 0, 0, source.data(), 16, 16, 6, cudaMemcpyHostToDevice));
    OK(cudaMemcpy2DFromArray(back.data(), 8, flat, 8, 3, 8, 3, cudaMemcpyDeviceToHost));
    CHECK(back == std::vector{14, 15, 18, 19, 22, 23});
    cudaExtent extent{};
    OK(cudaArrayGetInfo(nullptr, &extent, nullptr, flat));
    CHECK(extent.width == 4 && extent.height == 6 && extent.depth == 0);
    OK(cudaFreeArray(flat));
    const cudaChannelFormatDesc three =
        cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat);
    FAILS(cudaErrorInvalidChannelDescriptor, cudaMallocArray(&flat, &three, 4, 4));
}

inline void symbols() {
    EQUAL(shared_count, 7);
    shared_count = 8;
    int value = 40;
    void* address = nullptr;
    OK(cudaMemcpyToSymbol(table, &value, 4, 12));
    OK(cudaGetSymbolAddress(&address, table));
    use_symbols<<<1, 1>>>(static_cast<int*>(address) + 1);
    OK(cudaMemcpyFromSymbol(&value, total, 4));
    EQUAL(value, 143);
    EQUAL(shared_count, 16);
    OK(cudaMemcpyFromSymbol(&value, shared_count, 4));
    EQUAL(value, 16);
    size_t size = 0;
    OK(cudaGetSymbolSize(&size, table));
    EQUAL(size, 16);
    FAILS(cudaErrorInvalidValue, cudaMemcpyToSymbol(table, &value, 4, 16));
    FAILS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(size, &value, 4));

    OK(cudaDeviceReset());
    OK(cudaMemcpyFromSymbol(&value, total, 4));
    EQUAL(value, 100);
}
