// Allocating and freeing linear memory, and questions about a pointer.
#include "program/runtime/device.h"

namespace nancast::program::runtime {
namespace {

using AllocationKind = Allocation::Kind;

/// A failure leaves a null pointer, as in CUDA.
void allocate_into(void** pointer, Memory& memory, size_t size, AllocationKind kind,
                   unsigned flags = 0) {
    result(pointer) = nullptr;
    *pointer = memory.allocate(size, kind, flags);
}

void free_on_device(Memory& memory, void* pointer) {
    if (pointer == nullptr) return;
    const Allocation* found = memory.starting_at(pointer);
    require(found != nullptr &&
            (found->kind == AllocationKind::device || found->kind == AllocationKind::managed));
    memory.release(pointer);
}

cudaPitchedPtr allocate_pitched(Memory& memory, cudaExtent extent) {
    constexpr size_t alignment = 512;
    require(extent.width <= memory.available(), cudaErrorMemoryAllocation);
    const size_t pitch = (extent.width + alignment - 1) / alignment * alignment;
    return {
        memory.allocate(checked_size(pitch, extent.height, extent.depth), AllocationKind::device),
        pitch, extent.width, extent.height};
}

const Allocation& host_allocation(const Memory& memory, const void* pointer) {
    const Allocation* found = memory.find(pointer);
    require(found != nullptr && found->is_on_host());
    return *found;
}

/// A hint about where managed memory should lie. It lies in one place here.
cudaError_t serve_placement(const void* start, size_t size, cudaStream_t stream) {
    return serve_in(stream, [&](Device& device) {
        const Allocation* found = device.memory.find(start);
        require(found != nullptr && found->is_managed() && found->holds(start, size));
    });
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t size) {
    return serve([&](Device& device) {
        allocate_into(pointer, device.memory, size, AllocationKind::device);
    });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
    return serve([&](Device& device) {
        require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
        allocate_into(pointer, device.memory, size, AllocationKind::managed);
    });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    return serve([&](Device& device) {
        require(pointer != nullptr && pitch != nullptr);
        const cudaPitchedPtr made = allocate_pitched(device.memory, {width, height, 1});
        *pointer = made.ptr;
        *pitch = made.pitch;
    });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
    return serve(
        [&](Device& device) { result(pointer) = allocate_pitched(device.memory, extent); });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
    return serve_in(stream, [&](Device& device) {
        allocate_into(pointer, device.memory, size, AllocationKind::device);
    });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
    return serve_in(stream, [&](Device& device) {
        device.context.pools.at(pool);
        allocate_into(pointer, device.memory, size, AllocationKind::device);
    });
}

cudaError_t cudaFree(void* pointer) {
    return serve_in(blocking, [&](Device& device) { free_on_device(device.memory, pointer); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    return serve_in(stream, [&](Device& device) { free_on_device(device.memory, pointer); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
    return serve([&](Device& device) {
        allocate_into(pointer, device.memory, size, AllocationKind::pinned,
                      flags | cudaHostAllocMapped);
    });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
    return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void* pointer) {
    return serve_in(blocking, [&](Device& device) {
        if (pointer == nullptr) return;
        const Allocation* found = device.memory.starting_at(pointer);
        require(found != nullptr && found->kind == AllocationKind::pinned);
        device.memory.release(pointer);
    });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned) {
    return serve([&](Device& device) {
        require(pointer != nullptr && size != 0);
        require(!device.memory.overlaps(pointer, size), cudaErrorHostMemoryAlreadyRegistered);
        device.memory.adopt({{static_cast<std::byte*>(pointer), size},
                             AllocationKind::registered,
                             cudaHostAllocMapped,
                             "registered host memory"});
    });
}

cudaError_t cudaHostUnregister(void* pointer) {
    return serve([&](Device& device) {
        const Allocation* found = device.memory.starting_at(pointer);
        require(found != nullptr && found->kind == AllocationKind::registered,
                cudaErrorHostMemoryNotRegistered);
        device.memory.release(pointer);
    });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
    return serve([&](Device& device) {
        require(flags == 0);
        host_allocation(device.memory, on_host);
        result(on_device) = on_host;
    });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
    return serve(
        [&](Device& device) { result(flags) = host_allocation(device.memory, pointer).flags; });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
    return serve([&](Device& device) {
        if (available != nullptr) *available = device.memory.available();
        if (total != nullptr) *total = Memory::capacity();
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return serve([&](Device& device) {
        const Allocation* found = device.memory.find(pointer);
        cudaPointerAttributes& out = result(attributes) = {};
        out.type = found == nullptr      ? cudaMemoryTypeUnregistered
                   : found->is_on_host() ? cudaMemoryTypeHost
                   : found->is_managed() ? cudaMemoryTypeManaged
                                         : cudaMemoryTypeDevice;
        out.device = found != nullptr ? 0 : cudaInvalidDeviceId;
        if (found != nullptr) out.devicePointer = const_cast<void*>(pointer);
        if (out.type != cudaMemoryTypeDevice) out.hostPointer = const_cast<void*>(pointer);
    });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* start, size_t size, unsigned) {
    return serve_placement(start, size, stream);
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* start, size_t size, cudaMemLocation, unsigned,
                                 cudaStream_t stream) {
    return serve_placement(start, size, stream);
}

cudaError_t cudaMemAdvise(const void* start, size_t size, cudaMemoryAdvise, cudaMemLocation) {
    return serve_placement(start, size, nullptr);
}
#else
cudaError_t cudaMemPrefetchAsync(const void* start, size_t size, int, cudaStream_t stream) {
    return serve_placement(start, size, stream);
}

cudaError_t cudaMemAdvise(const void* start, size_t size, cudaMemoryAdvise, int) {
    return serve_placement(start, size, nullptr);
}
#endif

}  // extern "C"
}  // namespace nancast::program::runtime
