// cudaMemcpy and cudaMemset for linear memory and symbols, and the 3D copy for arrays too.
#include "program/runtime/transfer.h"

namespace nancast::program::runtime {
namespace {

using InStream = std::optional<cudaStream_t>;

cudaError_t serve_copy(const Strided& to, const Strided& from, cudaExtent extent,
                       cudaMemcpyKind kind, InStream stream) {
    return serve_in(stream,
                    [&](Device& device) { copy_box(device.memory, to, from, extent, kind); });
}

cudaError_t serve_peer_copy(void* to, int to_device, const void* from, int from_device, size_t size,
                            InStream stream) {
    return serve_in(stream, [&](Device& device) {
        require_device(to_device);
        require_device(from_device);
        copy_box(device.memory, to, from, {size, 1, 1}, cudaMemcpyDeviceToDevice);
    });
}

Strided part_of_symbol(Device& device, const void* symbol, size_t offset, size_t size) {
    const std::span<std::byte> bytes = device.registry.symbol(symbol);
    require(offset <= bytes.size() && size <= bytes.size() - offset);
    return bytes.data() + offset;
}

cudaError_t serve_to_symbol(const void* symbol, const void* from, size_t size, size_t offset,
                            cudaMemcpyKind kind, InStream stream) {
    return serve_in(stream, [&](Device& device) {
        require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost,
                cudaErrorInvalidMemcpyDirection);
        copy_box(device.memory, part_of_symbol(device, symbol, offset, size), from, {size, 1, 1},
                 kind);
    });
}

cudaError_t serve_from_symbol(void* to, const void* symbol, size_t size, size_t offset,
                              cudaMemcpyKind kind, InStream stream) {
    return serve_in(stream, [&](Device& device) {
        require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice,
                cudaErrorInvalidMemcpyDirection);
        copy_box(device.memory, to, part_of_symbol(device, symbol, offset, size), {size, 1, 1},
                 kind);
    });
}

/// `corner.x` counts an array's texels, but a pointer's bytes.
Strided end_of_3d_copy(Device& device, cudaArray_const_t handle, const cudaPitchedPtr& pointer,
                       cudaPos corner, cudaExtent bytes) {
    require((handle == nullptr) != (pointer.ptr == nullptr));
    if (handle != nullptr) {
        const CudaArray& array = device.context.arrays.at(handle);
        corner.x = checked_size(corner.x, texel_size(array.format), 1);
        return box_in(array, corner, bytes);
    }
    Strided box(pointer.ptr, pointer.pitch, pointer.ysize);
    box.start = box.row(corner.y, corner.z) + corner.x;
    return box;
}

/// For cudaMemcpy3DParms and cudaMemcpy3DPeerParms. The width counts texels if an array takes part.
template <class Parameters>
void copy_3d(Device& device, const Parameters& copy, cudaMemcpyKind kind) {
    cudaExtent bytes = copy.extent;
    if (const cudaArray_const_t array = copy.srcArray != nullptr ? copy.srcArray : copy.dstArray)
        bytes.width =
            checked_size(bytes.width, texel_size(device.context.arrays.at(array).format), 1);
    copy_box(device.memory, end_of_3d_copy(device, copy.dstArray, copy.dstPtr, copy.dstPos, bytes),
             end_of_3d_copy(device, copy.srcArray, copy.srcPtr, copy.srcPos, bytes), bytes, kind);
}

cudaError_t serve_3d_copy(const cudaMemcpy3DParms* copy, InStream stream) {
    return serve_in(stream, [&](Device& device) {
        require(copy != nullptr);
        copy_3d(device, *copy, copy->kind);
    });
}

cudaError_t serve_3d_copy(const cudaMemcpy3DPeerParms* copy, InStream stream) {
    return serve_in(stream, [&](Device& device) {
        require(copy != nullptr);
        require_device(copy->srcDevice);
        require_device(copy->dstDevice);
        copy_3d(device, *copy, cudaMemcpyDeviceToDevice);
    });
}

/// Even without a stream, the host doesn't wait for a memset.
cudaError_t serve_fill(const Strided& to, int value, cudaExtent extent, cudaStream_t stream) {
    return serve_in(stream, [&](Device& device) { fill_box(device.memory, to, value, extent); });
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
    return serve_copy(to, from, {size, 1, 1}, kind, blocking);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return serve_copy(to, from, {size, 1, 1}, kind, stream);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
    return serve_copy({to, to_pitch}, {from, from_pitch}, {width, height, 1}, kind, blocking);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
    return serve_copy({to, to_pitch}, {from, from_pitch}, {width, height, 1}, kind, stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
    return serve_3d_copy(copy, blocking);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
    return serve_3d_copy(copy, stream);
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* copy) {
    return serve_3d_copy(copy, blocking);
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* copy, cudaStream_t stream) {
    return serve_3d_copy(copy, stream);
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t size) {
    return serve_peer_copy(to, to_device, from, from_device, size, blocking);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t size, cudaStream_t stream) {
    return serve_peer_copy(to, to_device, from, from_device, size, stream);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
    return serve_to_symbol(symbol, from, size, offset, kind, blocking);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
    return serve_to_symbol(symbol, from, size, offset, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
    return serve_from_symbol(to, symbol, size, offset, kind, blocking);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
    return serve_from_symbol(to, symbol, size, offset, kind, stream);
}

cudaError_t cudaMemset(void* to, int value, size_t size) {
    return cudaMemsetAsync(to, value, size, nullptr);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
    return serve_fill(to, value, {size, 1, 1}, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
    return cudaMemset2DAsync(to, pitch, value, width, height, nullptr);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
    return serve_fill({to, pitch}, value, {width, height, 1}, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
    return cudaMemset3DAsync(to, value, extent, nullptr);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
    return serve_fill({to.ptr, to.pitch, to.ysize}, value, extent, stream);
}

}  // extern "C"
}  // namespace nancast::program::runtime
