// Tells the monitor of the memory that a program allocates, frees and writes from the host. Where
// a wrapper has a pack of parameters, that is the stream of the asynchronous form, or flags.
#include "program/driver/hooks.h"
#include "program/driver/process.h"
#include "program/driver/real.h"

namespace nancast::program {
namespace {

/// The monitor's own memory never costs the program an allocation.
template <class Allocate, class Report>
CUresult allocating(Allocate allocate, Report report) {
    const LockedProcess process;
    CUresult result = allocate();
    if (Monitor* monitor =
            result == CUDA_ERROR_OUT_OF_MEMORY ? process.monitor_after(CUDA_SUCCESS) : nullptr) {
        monitor->make_room();
        result = allocate();
    }
    if (Monitor* monitor = process.monitor_after(result)) report(*monitor);
    return result;
}

template <MemoryKind kind, class... Rest>
CUresult allocate(Real<CUdeviceptr*, size_t, Rest...> real, CUdeviceptr* address, size_t size,
                  Rest... rest) {
    return allocating([&] { return real(address, size, rest...); },
                      [&](Monitor& monitor) { monitor.allocated(*address, size, kind); });
}

CUresult allocate_pitched(Real<CUdeviceptr*, size_t*, size_t, size_t, unsigned> real,
                          CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                          unsigned element_size) {
    return allocating([&] { return real(address, pitch, width, height, element_size); },
                      [&](Monitor& monitor) {
                          monitor.allocated(*address, *pitch * height, MemoryKind::device);
                      });
}

/// 0 for host memory that the device can't reach.
CUdeviceptr device_address_of(void* host) {
    CUdeviceptr address = 0;
    NANCAST_REAL_UNCHECKED(cuMemHostGetDevicePointer, &address, host, 0);
    return address;
}

CUresult register_host(Real<void*, size_t, unsigned> real, void* host, size_t size,
                       unsigned flags) {
    return allocating([&] { return real(host, size, flags); },
                      [&](Monitor& monitor) {
                          if (const CUdeviceptr address = device_address_of(host))
                              monitor.allocated(address, size, MemoryKind::host_visible);
                      });
}

template <class... Rest>
CUresult release(Real<CUdeviceptr, Rest...> real, CUdeviceptr address, Rest... rest) {
    const LockedProcess process;
    if (process->monitor) process->monitor->freed(address);
    return real(address, rest...);
}

CUresult unregister_host(Real<void*> real, void* host) {
    const LockedProcess process;
    if (process->monitor) process->monitor->freed(device_address_of(host));
    return real(host);
}

CUresult map_resource(Real<CUdeviceptr*, size_t*, CUgraphicsResource> real, CUdeviceptr* address,
                      size_t* size, CUgraphicsResource resource) {
    const LockedProcess process;
    CUdeviceptr mapped = 0;
    size_t bytes = 0;
    if (Monitor* monitor = process.monitor_after(real(&mapped, &bytes, resource)))
        monitor->allocated(process->mapped_resources[resource] = mapped, bytes,
                           MemoryKind::host_visible);
    return real(address, size, resource);
}

CUresult unmap_resources(Real<unsigned, CUgraphicsResource*, CUstream> real, unsigned count,
                         CUgraphicsResource* resources, CUstream stream) {
    const LockedProcess process;
    for (const CUgraphicsResource resource : std::span(resources, resources ? count : 0)) {
        if (const auto mapped = process->mapped_resources.extract(resource))
            process->monitor->freed(mapped.mapped());
    }
    return real(count, resources, stream);
}

/// While a graph is recorded, the call may be only a node of it, and the monitor can't work.
template <class Write, class Report>
CUresult writing(Write write, Report report) {
    const LockedProcess process;
    const CUresult result = write();
    if (Monitor* monitor = process.monitor_after(result))
        process->graphs_being_recorded > 0 ? monitor->wrote_unseen() : report(*monitor);
    return result;
}

/// For the forms that give an address, a value or a source, and a count of `Item`s.
template <class Item, class Source, class... Rest>
CUresult write(Real<CUdeviceptr, Source, size_t, Rest...> real, CUdeviceptr to, Source source,
               size_t count, Rest... rest) {
    return writing([&] { return real(to, source, count, rest...); },
                   [&](Monitor& monitor) { monitor.host_wrote(to, count * sizeof(Item), 1, 0); });
}

template <class... Rest>
CUresult copy(Real<CUdeviceptr, CUdeviceptr, size_t, Rest...> real, CUdeviceptr to,
              CUdeviceptr from, size_t size, Rest... rest) {
    return writing([&] { return real(to, from, size, rest...); },
                   [&](Monitor& monitor) { monitor.copied(to, from, size); });
}

template <class... Rest>
CUresult read(Real<void*, CUdeviceptr, size_t, Rest...> real, void* to, CUdeviceptr from,
              size_t size, Rest... rest) {
    if (const LockedProcess process; process->monitor) process->monitor->host_read(from);
    return real(to, from, size, rest...);
}

template <class Item, class... Rest>
CUresult set_rows(Real<CUdeviceptr, size_t, Item, size_t, size_t, Rest...> real, CUdeviceptr to,
                  size_t pitch, Item value, size_t width, size_t rows, Rest... rest) {
    return writing(
        [&] { return real(to, pitch, value, width, rows, rest...); },
        [&](Monitor& monitor) { monitor.host_wrote(to, width * sizeof(Item), rows, pitch); });
}

template <class Copy, class... Rest>
CUresult copy_rows(Real<const Copy*, Rest...> real, const Copy* copy, Rest... rest) {
    return writing([&] { return real(copy, rest...); },
                   [&](Monitor& monitor) {
                       monitor.host_read(copy->srcDevice);
                       if (copy->dstMemoryType == CU_MEMORYTYPE_HOST ||
                           copy->dstMemoryType == CU_MEMORYTYPE_ARRAY)
                           return;
                       size_t row = copy->dstY, rows = copy->Height;
                       if constexpr (requires { copy->Depth; }) {
                           row += copy->dstZ * copy->dstHeight;
                           if (copy->Depth > 1) rows += (copy->Depth - 1) * copy->dstHeight;
                       }
                       monitor.host_wrote(
                           copy->dstDevice + row * copy->dstPitch + copy->dstXInBytes,
                           copy->WidthInBytes, rows, copy->dstPitch);
                   });
}

/// For any function of up to ten integers and pointers. Each takes a register or a word of the
/// stack, and a function ignores those past its own.
template <class... Words>
CUresult write_unseen(Real<Words...> real, Words... words) {
    return writing([&] { return real(words...); },
                   [](Monitor& monitor) { monitor.wrote_unseen(); });
}

constexpr Hook unseen(std::string_view name) {
    using W = uintptr_t;
    return hook<write_unseen<W, W, W, W, W, W, W, W, W, W>, 48>(name);
}

using enum MemoryKind;

constexpr Hook memory_hook_table[] = {
    hook<allocate<device>>("cuMemAlloc"),
    hook<allocate<device, CUstream>>("cuMemAllocAsync"),
    hook<allocate<device, CUmemoryPool, CUstream>>("cuMemAllocFromPoolAsync"),
    hook<allocate_pitched>("cuMemAllocPitch"),
    hook<allocate<host_visible, unsigned>>("cuMemAllocManaged"),
    // Pinned memory has the same address on the device.
    hook<allocate<host_visible, unsigned>>("cuMemHostAlloc"),
    hook<allocate<host_visible>>("cuMemAllocHost"),
    hook<register_host>("cuMemHostRegister"),
    hook<release<>>("cuMemFree"),
    hook<release<>>("cuMemFreeHost"),
    hook<release<CUstream>>("cuMemFreeAsync"),
    hook<unregister_host>("cuMemHostUnregister"),
    hook<map_resource>("cuGraphicsResourceGetMappedPointer"),
    hook<unmap_resources>("cuGraphicsUnmapResources"),

    hook<write<char, const void*>>("cuMemcpyHtoD"),
    hook<write<char, const void*, CUstream>>("cuMemcpyHtoDAsync"),
    hook<read<>>("cuMemcpyDtoH"),
    hook<read<CUstream>>("cuMemcpyDtoHAsync"),
    hook<copy<>>("cuMemcpy"),
    hook<copy<>>("cuMemcpyDtoD"),
    hook<copy<CUstream>>("cuMemcpyAsync"),
    hook<copy<CUstream>>("cuMemcpyDtoDAsync"),
    hook<copy_rows<CUDA_MEMCPY2D>>("cuMemcpy2D"),
    hook<copy_rows<CUDA_MEMCPY2D>>("cuMemcpy2DUnaligned"),
    hook<copy_rows<CUDA_MEMCPY2D, CUstream>>("cuMemcpy2DAsync"),
    hook<copy_rows<CUDA_MEMCPY3D>>("cuMemcpy3D"),
    hook<copy_rows<CUDA_MEMCPY3D, CUstream>>("cuMemcpy3DAsync"),
    hook<write<uint8_t, uint8_t>>("cuMemsetD8"),
    hook<write<uint16_t, uint16_t>>("cuMemsetD16"),
    hook<write<uint32_t, uint32_t>>("cuMemsetD32"),
    hook<write<uint8_t, uint8_t, CUstream>>("cuMemsetD8Async"),
    hook<write<uint16_t, uint16_t, CUstream>>("cuMemsetD16Async"),
    hook<write<uint32_t, uint32_t, CUstream>>("cuMemsetD32Async"),
    hook<set_rows<uint8_t>>("cuMemsetD2D8"),
    hook<set_rows<uint16_t>>("cuMemsetD2D16"),
    hook<set_rows<uint32_t>>("cuMemsetD2D32"),
    hook<set_rows<uint8_t, CUstream>>("cuMemsetD2D8Async"),
    hook<set_rows<uint16_t, CUstream>>("cuMemsetD2D16Async"),
    hook<set_rows<uint32_t, CUstream>>("cuMemsetD2D32Async"),

    unseen("cuMemcpyAtoD"),
    unseen("cuMemcpyPeer"),
    unseen("cuMemcpyPeerAsync"),
    unseen("cuMemcpy3DPeer"),
    unseen("cuMemcpy3DPeerAsync"),
    unseen("cuMemcpyBatchAsync"),
    unseen("cuMemcpy3DBatchAsync"),
    unseen("cuStreamWriteValue32"),
    unseen("cuStreamWriteValue64"),
    unseen("cuStreamBatchMemOp"),
};

}  // namespace

std::span<const Hook> memory_hooks() {
    return memory_hook_table;
}

}  // namespace nancast::program
