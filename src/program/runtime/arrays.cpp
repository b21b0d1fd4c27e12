// CUDA arrays, and the copies to and from them.
#include "program/runtime/transfer.h"

namespace nancast::program::runtime {
namespace {

/// A place in an array, with x in bytes; or else linear memory.
struct CopyEnd {
    static CopyEnd in_array(cudaArray_const_t array, size_t x, size_t y) {
        return {true, array, {x, y, 0}, nullptr};
    }
    static CopyEnd linear(const void* start, size_t pitch) {
        return {false, nullptr, {}, {start, pitch}};
    }

    Strided box(Device& device, cudaExtent extent) const {
        return is_array ? box_in(device.context.arrays.at(array), corner, extent) : memory;
    }

    /// For a copy that has only a size, and runs on from one row into the next.
    Strided run(Device& device) const { return box(device, {0, 1, 1}); }

    bool is_array;
    cudaArray_const_t array;
    cudaPos corner;
    Strided memory;
};

cudaError_t serve_rows(const CopyEnd& to, const CopyEnd& from, size_t width, size_t height,
                       cudaMemcpyKind kind, std::optional<cudaStream_t> stream) {
    return serve_in(stream, [&](Device& device) {
        const cudaExtent extent{width, height, 1};
        copy_box(device.memory, to.box(device, extent), from.box(device, extent), extent, kind);
    });
}

cudaError_t serve_run(const CopyEnd& to, const CopyEnd& from, size_t size, cudaMemcpyKind kind,
                      std::optional<cudaStream_t> stream) {
    return serve_in(stream, [&](Device& device) {
        copy_box(device.memory, to.run(device), from.run(device), {size, 1, 1}, kind);
    });
}

void require_valid_shape(cudaExtent extent, unsigned flags) {
    constexpr unsigned known =
        cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap | cudaArrayTextureGather;
    if ((flags & ~known) != 0)
        refuse_unsupported("it made a sparse or otherwise special array, which needs a GPU");
    const bool is_layered = (flags & cudaArrayLayered) != 0;
    require(extent.width != 0);
    require(is_layered ? extent.depth != 0 : extent.height != 0 || extent.depth == 0);
    if ((flags & cudaArrayCubemap) != 0)
        require(extent.width == extent.height &&
                (is_layered ? extent.depth % 6 == 0 : extent.depth == 6));
}

}  // namespace

void require_valid_format(const cudaChannelFormatDesc& format) {
    if (format.f > cudaChannelFormatKindNone)
        refuse_unsupported(
            "it used a compressed, planar or packed texel format, which needs a GPU");
    const int bits = format.x;
    const bool has_width =
        bits == 16 || bits == 32 || (bits == 8 && format.f != cudaChannelFormatKindFloat);
    const bool has_1_2_or_4_channels =
        format.z == format.w &&
        (format.y == bits ? format.z == 0 || format.z == bits : format.y == 0 && format.z == 0);
    require(format.f != cudaChannelFormatKindNone && has_width && has_1_2_or_4_channels,
            cudaErrorInvalidChannelDescriptor);
}

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* handle, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
    return serve([&](Device& device) {
        require(handle != nullptr && format != nullptr);
        require_valid_format(*format);
        require_valid_shape(extent, flags);
        CudaArray array{*format, extent, flags};
        const size_t texels = checked_size(extent.width, array.rows(), array.slices());
        array.data = device.memory.allocate(checked_size(texel_size(*format), texels, 1),
                                            Allocation::Kind::array);
        *handle = const_cast<cudaArray_t>(device.context.arrays.add(array));
    });
}

cudaError_t cudaMallocArray(cudaArray_t* handle, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
    return cudaMalloc3DArray(handle, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t handle) {
    return serve_in(blocking, [&](Device& device) {
        if (handle == nullptr) return;
        device.memory.release(device.context.arrays.at(handle).data);
        device.context.arrays.remove(handle);
    });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t handle) {
    return serve([&](Device& device) {
        const CudaArray& array = device.context.arrays.at(handle);
        if (format != nullptr) *format = array.format;
        if (extent != nullptr) *extent = array.extent;
        if (flags != nullptr) *flags = array.flags;
    });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t handle) {
    return serve([&](Device& device) { result(format) = device.context.arrays.at(handle).format; });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
    return serve_rows(CopyEnd::in_array(to, x, y), CopyEnd::linear(from, pitch), width, height,
                      kind, blocking);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
    return serve_rows(CopyEnd::in_array(to, x, y), CopyEnd::linear(from, pitch), width, height,
                      kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
    return serve_rows(CopyEnd::linear(to, pitch), CopyEnd::in_array(from, x, y), width, height,
                      kind, blocking);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
    return serve_rows(CopyEnd::linear(to, pitch), CopyEnd::in_array(from, x, y), width, height,
                      kind, stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
    return serve_rows(CopyEnd::in_array(to, to_x, to_y), CopyEnd::in_array(from, from_x, from_y),
                      width, height, kind, blocking);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t size,
                              cudaMemcpyKind kind) {
    return serve_run(CopyEnd::in_array(to, x, y), CopyEnd::linear(from, 0), size, kind, blocking);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
    return serve_run(CopyEnd::in_array(to, x, y), CopyEnd::linear(from, 0), size, kind, stream);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind) {
    return serve_run(CopyEnd::linear(to, 0), CopyEnd::in_array(from, x, y), size, kind, blocking);
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
    return serve_run(CopyEnd::linear(to, 0), CopyEnd::in_array(from, x, y), size, kind, stream);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t size, cudaMemcpyKind kind) {
    return serve_run(CopyEnd::in_array(to, to_x, to_y), CopyEnd::in_array(from, from_x, from_y),
                     size, kind, blocking);
}

}  // extern "C"
}  // namespace nancast::program::runtime
