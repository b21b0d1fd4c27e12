// The state of the one device that the stand-in presents.
#pragma once

#include <chrono>
#include <optional>

#include "program/runtime/handles.h"
#include "program/runtime/memory.h"
#include "program/runtime/registry.h"

namespace nancast::program::runtime {

/// Work is done in the call that asks for it, so a stream has no queue.
struct Stream {
    unsigned flags = cudaStreamDefault;
    int priority = 0;
};

struct Event {
    bool is_timed = true;
    std::optional<std::chrono::steady_clock::time_point> recorded{};
};

/// It keeps no memory: its settings are only stored.
struct MemoryPool {
    std::map<cudaMemPoolAttr, uint64_t> settings = {{cudaMemPoolReuseFollowEventDependencies, 1},
                                                    {cudaMemPoolReuseAllowOpportunistic, 1},
                                                    {cudaMemPoolReuseAllowInternalDependencies, 1},
                                                    {cudaMemPoolAttrReleaseThreshold, 0}};
};

inline size_t texel_size(const cudaChannelFormatDesc& format) {
    return static_cast<size_t>(format.x + format.y + format.z + format.w) / 8;
}

/// Refuses any but 1, 2 or 4 equal channels of integers or floats.
void require_valid_format(const cudaChannelFormatDesc& format);

/// Its texels lie row after row and layer after layer, with no padding.
struct CudaArray {
    size_t row_bytes() const { return extent.width * texel_size(format); }
    size_t rows() const { return std::max<size_t>(extent.height, 1); }
    size_t slices() const { return std::max<size_t>(extent.depth, 1); }

    cudaChannelFormatDesc format;
    cudaExtent extent;  ///< As it was asked for: 0 for a dimension that it lacks.
    unsigned flags;
    std::byte* data = nullptr;
};

/// Or a surface.
struct TextureObject {
    ptx::Texture layout;  ///< Without its handle.
    cudaResourceDesc resource;
    cudaTextureDesc sampling;
};

/// What cudaDeviceReset starts afresh.
struct Context {
    /// Null and CUDA's two named handles give the default stream.
    Stream stream(cudaStream_t handle);

    /// Writes what kernels printed. CUDA does so only where the host waits for the device.
    void flush_output();

    cudaError_t fault = cudaSuccess;  ///< Of a kernel. Every later call returns it.
    std::string output, assertions;   ///< For standard output and standard error.
    std::unique_ptr<ptx::Heap> heap;  ///< Made at the first launch that may call `malloc`.

    Handles<cudaStream_t, Stream> streams;
    Handles<cudaEvent_t, Event> events;
    Handles<cudaArray_const_t, CudaArray> arrays;
    Handles<cudaTextureObject_t, TextureObject, cudaErrorInvalidValue> textures;
    Handles<cudaMemPool_t, MemoryPool, cudaErrorInvalidValue> pools;
    cudaMemPool_t default_pool = pools.add({});
    cudaMemPool_t current_pool = default_pool;

    std::map<cudaLimit, size_t> limits = {
        {cudaLimitStackSize, 1024},           {cudaLimitPrintfFifoSize, 1 << 20},
        {cudaLimitMallocHeapSize, 8 << 20},   {cudaLimitDevRuntimePendingLaunchCount, 2048},
        {cudaLimitMaxL2FetchGranularity, 64}, {cudaLimitPersistingL2CacheSize, 0}};
    unsigned flags = cudaDeviceMapHost;
    cudaFuncCache cache_preference = cudaFuncCachePreferNone;
};

struct Device {
    Memory memory;
    Registry registry{memory};
    Context context;
};

inline void require_device(int number) {
    require(number == 0, cudaErrorInvalidDevice);
}

/// The stream of a call that has none, and returns only when its work is done.
inline constexpr std::optional<cudaStream_t> blocking;

/// `serve`, for work that is ordered in a stream.
cudaError_t serve_in(std::optional<cudaStream_t> stream, const CallBody& body);

}  // namespace nancast::program::runtime
