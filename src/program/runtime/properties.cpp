// What the device says of itself.
#include "program/runtime/properties.h"

#include <algorithm>
#include <cstdio>

#include "program/runtime/device.h"

namespace nancast::program::runtime {
namespace {

constexpr int clock_kilohertz = 1'000'000;

template <size_t size>
void set_limits(int (&limits)[size], const int (&values)[size]) {
    std::ranges::copy(values, limits);
}

void set_texture_limits(cudaDeviceProp& p) {
    p.textureAlignment = p.surfaceAlignment = 512;
    p.texturePitchAlignment = 32;
    p.maxTexture1D = 131072;
    p.maxSurface1D = p.maxTextureCubemap = p.maxSurfaceCubemap = 32768;
    set_limits(p.maxTexture2D, {131072, 65536});
    set_limits(p.maxSurface2D, {131072, 65536});
    set_limits(p.maxTexture2DLinear, {131072, 65000, 2097120});
    set_limits(p.maxTexture2DGather, {32768, 32768});
    set_limits(p.maxTexture3D, {16384, 16384, 16384});
    set_limits(p.maxSurface3D, {16384, 16384, 16384});
    set_limits(p.maxTexture1DLayered, {32768, 2048});
    set_limits(p.maxSurface1DLayered, {32768, 2048});
    set_limits(p.maxTexture2DLayered, {32768, 32768, 2048});
    set_limits(p.maxSurface2DLayered, {32768, 32768, 2048});
}

cudaDeviceProp make_properties() {
    cudaDeviceProp p{};
    std::snprintf(p.name, sizeof p.name, "nancast emulator");
    p.major = Registry::base_arch / 10;
    p.minor = Registry::base_arch % 10;
    // Programs size their grids by this count, so it must not vary with the machine.
    p.multiProcessorCount = 16;
    p.warpSize = 32;
    p.maxThreadsPerBlock = 1024;
    p.maxThreadsPerMultiProcessor = 2048;
    p.maxBlocksPerMultiProcessor = 32;
    set_limits(p.maxThreadsDim, {1024, 1024, 64});
    set_limits(p.maxGridSize, {INT32_MAX, 65535, 65535});
    p.regsPerBlock = p.regsPerMultiprocessor = 65536;

    p.totalGlobalMem = Memory::capacity();
    p.totalConstMem = 64 << 10;
    p.sharedMemPerBlock = 48 << 10;
    p.sharedMemPerBlockOptin = 227 << 10;
    p.sharedMemPerMultiprocessor = 228 << 10;
    p.reservedSharedMemPerBlock = 1 << 10;
    p.memPitch = INT32_MAX;
    p.memoryBusWidth = 128;
    p.l2CacheSize = 4 << 20;
    set_texture_limits(p);

    p.canMapHostMemory = p.unifiedAddressing = p.managedMemory = p.concurrentManagedAccess = 1;
    p.hostRegisterSupported = p.canUseHostPointerForRegisteredMem = p.memoryPoolsSupported = 1;
    p.streamPrioritiesSupported = p.globalL1CacheSupported = p.localL1CacheSupported = 1;
#if CUDART_VERSION < 13000
    p.clockRate = p.memoryClockRate = clock_kilohertz;
#endif
    return p;
}

/// An attribute that is not listed is a feature that the device lacks, and so 0.
std::map<cudaDeviceAttr, int64_t> attributes_of(const cudaDeviceProp& p) {
    return {
        {cudaDevAttrComputeCapabilityMajor, p.major},
        {cudaDevAttrComputeCapabilityMinor, p.minor},
        {cudaDevAttrMultiProcessorCount, p.multiProcessorCount},
        {cudaDevAttrWarpSize, p.warpSize},
        {cudaDevAttrMaxThreadsPerBlock, p.maxThreadsPerBlock},
        {cudaDevAttrMaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor},
        {cudaDevAttrMaxBlocksPerMultiprocessor, p.maxBlocksPerMultiProcessor},
        {cudaDevAttrMaxBlockDimX, p.maxThreadsDim[0]},
        {cudaDevAttrMaxBlockDimY, p.maxThreadsDim[1]},
        {cudaDevAttrMaxBlockDimZ, p.maxThreadsDim[2]},
        {cudaDevAttrMaxGridDimX, p.maxGridSize[0]},
        {cudaDevAttrMaxGridDimY, p.maxGridSize[1]},
        {cudaDevAttrMaxGridDimZ, p.maxGridSize[2]},
        {cudaDevAttrMaxRegistersPerBlock, p.regsPerBlock},
        {cudaDevAttrMaxRegistersPerMultiprocessor, p.regsPerMultiprocessor},
        {cudaDevAttrTotalConstantMemory, p.totalConstMem},
        {cudaDevAttrMaxSharedMemoryPerBlock, p.sharedMemPerBlock},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, p.sharedMemPerBlockOptin},
        {cudaDevAttrMaxSharedMemoryPerMultiprocessor, p.sharedMemPerMultiprocessor},
        {cudaDevAttrReservedSharedMemoryPerBlock, p.reservedSharedMemPerBlock},
        {cudaDevAttrMaxPitch, p.memPitch},
        {cudaDevAttrGlobalMemoryBusWidth, p.memoryBusWidth},
        {cudaDevAttrL2CacheSize, p.l2CacheSize},
        {cudaDevAttrClockRate, clock_kilohertz},
        {cudaDevAttrMemoryClockRate, clock_kilohertz},
        {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2},
        {cudaDevAttrTextureAlignment, p.textureAlignment},
        {cudaDevAttrTexturePitchAlignment, p.texturePitchAlignment},
        {cudaDevAttrSurfaceAlignment, p.surfaceAlignment},
        {cudaDevAttrMaxTexture1DWidth, p.maxTexture1D},
        {cudaDevAttrMaxTexture1DLinearWidth, 1 << 28},
        {cudaDevAttrMaxTexture2DWidth, p.maxTexture2D[0]},
        {cudaDevAttrMaxTexture2DHeight, p.maxTexture2D[1]},
        {cudaDevAttrMaxTexture2DLinearWidth, p.maxTexture2DLinear[0]},
        {cudaDevAttrMaxTexture2DLinearHeight, p.maxTexture2DLinear[1]},
        {cudaDevAttrMaxTexture2DLinearPitch, p.maxTexture2DLinear[2]},
        {cudaDevAttrMaxTexture2DGatherWidth, p.maxTexture2DGather[0]},
        {cudaDevAttrMaxTexture2DGatherHeight, p.maxTexture2DGather[1]},
        {cudaDevAttrMaxTexture3DWidth, p.maxTexture3D[0]},
        {cudaDevAttrMaxTexture3DHeight, p.maxTexture3D[1]},
        {cudaDevAttrMaxTexture3DDepth, p.maxTexture3D[2]},
        {cudaDevAttrMaxTexture1DLayeredWidth, p.maxTexture1DLayered[0]},
        {cudaDevAttrMaxTexture1DLayeredLayers, p.maxTexture1DLayered[1]},
        {cudaDevAttrMaxTexture2DLayeredWidth, p.maxTexture2DLayered[0]},
        {cudaDevAttrMaxTexture2DLayeredHeight, p.maxTexture2DLayered[1]},
        {cudaDevAttrMaxTexture2DLayeredLayers, p.maxTexture2DLayered[2]},
        {cudaDevAttrMaxTextureCubemapWidth, p.maxTextureCubemap},
        {cudaDevAttrMaxSurface1DWidth, p.maxSurface1D},
        {cudaDevAttrMaxSurface2DWidth, p.maxSurface2D[0]},
        {cudaDevAttrMaxSurface2DHeight, p.maxSurface2D[1]},
        {cudaDevAttrMaxSurface3DWidth, p.maxSurface3D[0]},
        {cudaDevAttrMaxSurface3DHeight, p.maxSurface3D[1]},
        {cudaDevAttrMaxSurface3DDepth, p.maxSurface3D[2]},
        {cudaDevAttrMaxSurface1DLayeredWidth, p.maxSurface1DLayered[0]},
        {cudaDevAttrMaxSurface1DLayeredLayers, p.maxSurface1DLayered[1]},
        {cudaDevAttrMaxSurface2DLayeredWidth, p.maxSurface2DLayered[0]},
        {cudaDevAttrMaxSurface2DLayeredHeight, p.maxSurface2DLayered[1]},
        {cudaDevAttrMaxSurface2DLayeredLayers, p.maxSurface2DLayered[2]},
        {cudaDevAttrMaxSurfaceCubemapWidth, p.maxSurfaceCubemap},
        {cudaDevAttrCanMapHostMemory, p.canMapHostMemory},
        {cudaDevAttrUnifiedAddressing, p.unifiedAddressing},
        {cudaDevAttrManagedMemory, p.managedMemory},
        {cudaDevAttrConcurrentManagedAccess, p.concurrentManagedAccess},
        {cudaDevAttrHostRegisterSupported, p.hostRegisterSupported},
        {cudaDevAttrCanUseHostPointerForRegisteredMem, p.canUseHostPointerForRegisteredMem},
        {cudaDevAttrMemoryPoolsSupported, p.memoryPoolsSupported},
        {cudaDevAttrStreamPrioritiesSupported, p.streamPrioritiesSupported},
        {cudaDevAttrGlobalL1CacheSupported, p.globalL1CacheSupported},
        {cudaDevAttrLocalL1CacheSupported, p.localL1CacheSupported},
    };
}

}  // namespace

const cudaDeviceProp& base_properties() {
    static const cudaDeviceProp properties = make_properties();
    return properties;
}

cudaDeviceProp properties_of(Device& device) {
    cudaDeviceProp properties = base_properties();
    const int arch = device.registry.device_arch();
    properties.major = arch / 10;
    properties.minor = arch % 10;
    return properties;
}

extern "C" {

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int number) {
    return serve_query([&](Device& device) {
        require_device(number);
        result(properties) = properties_of(device);
    });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int number) {
    return serve_query([&](Device& device) {
        require_device(number);
        require(attribute >= cudaDevAttrMaxThreadsPerBlock && attribute < cudaDevAttrMax);
        result(value) = static_cast<int>(attributes_of(properties_of(device))[attribute]);
    });
}

cudaError_t cudaDeviceGetPCIBusId(char* id, int size, int number) {
    return serve_query([&](Device&) {
        require_device(number);
        require(id != nullptr && size > 0);
        std::snprintf(id, static_cast<size_t>(size), "0000:00:00.0");
    });
}

}  // extern "C"
}  // namespace nancast::program::runtime
