// Choosing, setting, waiting for and resetting the device.
#include "program/runtime/device.h"

#include <cstdio>

namespace nancast::program::runtime {

Stream Context::stream(cudaStream_t handle) {
    const bool is_default =
        handle == nullptr || handle == cudaStreamLegacy || handle == cudaStreamPerThread;
    return is_default ? Stream() : streams.at(handle);
}

void Context::flush_output() {
    for (const auto& [text, file] : {std::pair(&output, stdout), std::pair(&assertions, stderr)}) {
        if (text->empty()) continue;
        std::fwrite(text->data(), 1, text->size(), file);
        std::fflush(file);
        text->clear();
    }
}

cudaError_t serve_in(std::optional<cudaStream_t> stream, const CallBody& body) {
    return serve([&](Device& device) {
        if (stream) {
            device.context.stream(*stream);
        } else {
            device.context.flush_output();
        }
        body(device);
    });
}

extern "C" {

cudaError_t cudaDeviceSynchronize() {
    return serve_in(blocking, [](Device&) {});
}

cudaError_t cudaDeviceReset() {
    return serve_query([](Device& device) {
        device.context.flush_output();
        device.context = {};
        device.memory.release_all();
        device.registry.reset();
        if (Monitor* monitor = emulator_monitor()) monitor->reset();
    });
}

cudaError_t cudaGetDeviceCount(int* count) {
    return serve_query([&](Device&) { result(count) = 1; });
}

cudaError_t cudaGetDevice(int* number) {
    return serve_query([&](Device&) { result(number) = 0; });
}

cudaError_t cudaChooseDevice(int* number, const cudaDeviceProp*) {
    return cudaGetDevice(number);
}

cudaError_t cudaSetDevice(int number) {
    return serve_query([&](Device&) { require_device(number); });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return serve_query([&](Device& device) {
        require((flags & ~unsigned{cudaDeviceMask}) == 0);
        device.context.flags = flags | cudaDeviceMapHost;
    });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
    return serve_query([&](Device& device) { result(flags) = device.context.flags; });
}

cudaError_t cudaInitDevice(int number, unsigned device_flags, unsigned flags) {
    const cudaError_t error = cudaSetDevice(number);
    const bool sets_flags = error == cudaSuccess && (flags & cudaInitDeviceFlagsAreValid) != 0;
    return sets_flags ? cudaSetDeviceFlags(device_flags) : error;
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
    return serve([&](Device& device) {
        require(device.context.limits.contains(limit), cudaErrorUnsupportedLimit);
        result(value) = device.context.limits[limit];
    });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    return serve([&](Device& device) {
        require(device.context.limits.contains(limit), cudaErrorUnsupportedLimit);
        require(limit != cudaLimitMallocHeapSize || !device.context.heap);
        device.context.limits[limit] = value;
    });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
    return serve([&](Device& device) { result(preference) = device.context.cache_preference; });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
    return serve([&](Device& device) { device.context.cache_preference = preference; });
}

// Every card that CUDA still supports has banks of four bytes, and ignores the setting.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) {
    return serve([](Device&) {});
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
    return serve([&](Device&) { result(banks) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int number, int peer) {
    return serve_query([&](Device&) {
        require_device(number);
        require_device(peer);
        result(can_access) = 0;
    });
}

// A device is not its own peer, and there is no other.
cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) {
    return serve([](Device&) { throw Refusal{cudaErrorInvalidDevice}; });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
    return serve_query([&](Device&) { result(version) = CUDART_VERSION; });
}

cudaError_t cudaDriverGetVersion(int* version) {
    return cudaRuntimeGetVersion(version);
}

// As on a GPU, these do nothing where no profiler is attached.
cudaError_t cudaProfilerStart() {
    return serve([](Device&) {});
}

cudaError_t cudaProfilerStop() {
    return serve([](Device&) {});
}

}  // extern "C"
}  // namespace nancast::program::runtime
