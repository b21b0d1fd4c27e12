// The ways in which a program asks for a launch.
#include <memory>

#include "program/runtime/launch.h"

namespace nancast::program::runtime {
namespace {

/// What stood between <<< and >>>. They nest, since a kernel's argument may launch another.
struct PendingShape {
    cudaLaunchConfig_t shape;
    PendingShape* outer;
};

/// A plain pointer, since a thread's objects are destroyed before the statics that may launch.
thread_local PendingShape* pending_shape = nullptr;

/// Whether a launch means the same with this attribute ignored.
bool is_scheduling_hint(const cudaLaunchAttribute& attribute) {
    switch (attribute.id) {
        case cudaLaunchAttributeCooperative:
            return attribute.val.cooperative == 0;
        case cudaLaunchAttributeClusterDimension: {
            const auto& size = attribute.val.clusterDim;
            return size.x * size.y * size.z == 1;
        }
        case cudaLaunchAttributeIgnore:
        case cudaLaunchAttributeAccessPolicyWindow:
        case cudaLaunchAttributeSynchronizationPolicy:
        case cudaLaunchAttributeClusterSchedulingPolicyPreference:
        case cudaLaunchAttributeProgrammaticStreamSerialization:
        case cudaLaunchAttributePriority:
        case cudaLaunchAttributeMemSyncDomainMap:
        case cudaLaunchAttributeMemSyncDomain:
            return true;
        default:
            return false;
    }
}

}  // namespace

extern "C" {

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* shape, const void* function,
                                void** arguments) {
    return serve([&](Device& device) {
        require(shape != nullptr);
        device.context.stream(shape->stream);
        for (const cudaLaunchAttribute& attribute : std::span(shape->attrs, shape->numAttrs)) {
            if (is_scheduling_hint(attribute)) continue;
            refuse_unsupported("it called cudaLaunchKernelEx with launch attribute " +
                               std::to_string(attribute.id) + ", which needs a GPU");
        }
        launch_kernel(device, function, *shape, arguments);
    });
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
    const cudaLaunchConfig_t shape{grid, block, shared_bytes, stream, nullptr, 0};
    return cudaLaunchKernelExC(&shape, function, arguments);
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
    pending_shape =
        new PendingShape{{grid, block, shared_bytes, stream, nullptr, 0}, pending_shape};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       cudaStream_t* stream) {
    if (pending_shape == nullptr)
        return serve_query([](Device&) { throw Refusal{cudaErrorMissingConfiguration}; });
    const std::unique_ptr<PendingShape> popped(pending_shape);
    pending_shape = popped->outer;
    *grid = popped->shape.gridDim;
    *block = popped->shape.blockDim;
    *shared_bytes = popped->shape.dynamicSmemBytes;
    *stream = popped->shape.stream;
    return cudaSuccess;
}

}  // extern "C"
}  // namespace nancast::program::runtime
