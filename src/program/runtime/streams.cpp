// Streams, host callbacks and events. All earlier work is done when one of these is called.
#include <algorithm>

#include "program/runtime/device.h"

namespace nancast::program::runtime {
namespace {

constexpr int least_priority = 0, greatest_priority = -5;

}  // namespace

extern "C" {

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    return serve([&](Device&) {
        if (least != nullptr) *least = least_priority;
        if (greatest != nullptr) *greatest = greatest_priority;
    });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
    return serve([&](Device& device) {
        require(flags == cudaStreamDefault || flags == cudaStreamNonBlocking);
        result(stream) = device.context.streams.add(
            {flags, std::clamp(priority, greatest_priority, least_priority)});
    });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, least_priority);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return serve([&](Device& device) { device.context.streams.remove(stream); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
    return serve([&](Device& device) { result(flags) = device.context.stream(stream).flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    return serve(
        [&](Device& device) { result(priority) = device.context.stream(stream).priority; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
    return serve_in(stream, [&](Device&) { result(id) = address_of_pointer(stream); });
}

#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* number) {
    return serve_in(stream, [&](Device&) { result(number) = 0; });
}
#endif

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    return serve_in(stream, [&](Device&) { result(status) = cudaStreamCaptureStatusNone; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return serve_in(stream, [](Device& device) { device.context.flush_output(); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return serve_in(stream, [](Device&) {});
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
    return serve_in(stream, [&](Device& device) { device.context.events.at(event); });
}

// A callback runs outside the lock, so that other threads can go on meanwhile.
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    const cudaError_t error = serve_in(stream, [&](Device& device) {
        require(function != nullptr);
        device.context.flush_output();
    });
    if (error == cudaSuccess) function(data);
    return error;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
    // Unlike a host function, it is called after a fault too, and told of it.
    cudaError_t fault = cudaSuccess;
    const cudaError_t error = serve_query([&](Device& device) {
        require(callback != nullptr && flags == 0);
        device.context.stream(stream);
        device.context.flush_output();
        fault = device.context.fault;
    });
    if (error == cudaSuccess) callback(stream, fault, data);
    return error;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return serve([&](Device& device) {
        constexpr unsigned known =
            cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
        require((flags & ~known) == 0);
        result(event) = device.context.events.add({(flags & cudaEventDisableTiming) == 0});
    });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return serve([&](Device& device) { device.context.events.remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return serve_in(stream, [&](Device& device) {
        device.context.events.at(event).recorded = std::chrono::steady_clock::now();
    });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned) {
    return cudaEventRecord(event, stream);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return serve([&](Device& device) { device.context.events.at(event); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return serve_in(blocking, [&](Device& device) { device.context.events.at(event); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return serve([&](Device& device) {
        const auto time_of = [&](cudaEvent_t handle) {
            const Event& event = device.context.events.at(handle);
            require(event.is_timed && event.recorded.has_value(), cudaErrorInvalidResourceHandle);
            return *event.recorded;
        };
        result(milliseconds) =
            std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count();
    });
}

}  // extern "C"
}  // namespace nancast::program::runtime
