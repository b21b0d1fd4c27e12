// What a program may ask of a kernel without launching it.
#include "program/runtime/kernels.h"

#include <cuda_occupancy.h>

#include <cstdio>
#include <set>

#include "base/error.h"
#include "program/runtime/device.h"
#include "program/runtime/properties.h"

namespace nancast::program::runtime {
namespace {

/// Only ptxas knows the true number. This one never limits a block.
constexpr int assumed_registers = 32;

/// Adds the variables of a function and of all that it names, each once.
void add_variables(const ptx::Module& module, const ptx::Function& function,
                   std::set<const ptx::Function*>& seen,
                   std::set<const ptx::Variable*>& variables) {
    if (!seen.insert(&function).second) return;
    for (const ptx::Variable& variable : function.variables) variables.insert(&variable);
    for (const ptx::Instruction& instruction : function.body) {
        for (const ptx::Operand& operand : instruction.operands) {
            if (operand.kind == ptx::Operand::Kind::module_variable)
                variables.insert(&module.variables[operand.index]);
            if (operand.kind == ptx::Operand::Kind::function)
                add_variables(module, module.functions[operand.index], seen, variables);
        }
    }
}

/// From `__launch_bounds__`.
int most_threads(const ptx::Function& kernel) {
    const size_t start = kernel.directives.find(".maxntid");
    if (start == std::string::npos) return base_properties().maxThreadsPerBlock;
    int x = 1, y = 1, z = 1;
    std::sscanf(&kernel.directives[start], ".maxntid %d , %d , %d", &x, &y, &z);
    return x * y * z;
}

cudaFuncAttributes measure_kernel(Kernel& kernel) {
    const ptx::Function& function = function_of(kernel);
    std::set<const ptx::Function*> seen;
    std::set<const ptx::Variable*> variables;
    add_variables(kernel.binary->program().module(), function, seen, variables);
    std::map<ptx::Space, size_t> sizes;
    for (const ptx::Variable* variable : variables) sizes[variable->space] += variable->size();

    cudaFuncAttributes attributes{};
    attributes.sharedSizeBytes = sizes[ptx::Space::shared];
    attributes.constSizeBytes = sizes[ptx::Space::constant];
    attributes.localSizeBytes = sizes[ptx::Space::local];
    attributes.maxThreadsPerBlock = most_threads(function);
    attributes.numRegs = assumed_registers;
    attributes.ptxVersion = kernel.binary->arch();
    attributes.binaryVersion = std::max(attributes.ptxVersion, Registry::base_arch);
    attributes.maxDynamicSharedSizeBytes =
        static_cast<int>(base_properties().sharedMemPerBlock - attributes.sharedSizeBytes);
    attributes.preferredShmemCarveout = cudaSharedmemCarveoutDefault;
    return attributes;
}

}  // namespace

const ptx::Function& function_of(Kernel& kernel) {
    const ptx::Module& module = kernel.binary->program().module();
    const uint32_t index = module.find_function(kernel.name);
    if (index == ptx::no_index) fail("the program's PTX has no kernel named {}", kernel.name);
    return module.functions[index];
}

cudaFuncAttributes& attributes_of(Kernel& kernel) {
    if (!kernel.attributes) kernel.attributes = measure_kernel(kernel);
    return *kernel.attributes;
}

extern "C" {

/// A kernel's handle is the address of its host function, so a call may be given either.
cudaError_t __cudaGetKernel(const void** handle, const void* function) {
    *handle = function;
    return cudaSuccess;
}

#if CUDART_VERSION >= 12010
cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* function) {
    return serve([&](Device& device) {
        device.registry.kernel(function);
        result(handle) = static_cast<cudaKernel_t>(const_cast<void*>(function));
    });
}
#endif

#if CUDART_VERSION >= 12030
cudaError_t cudaFuncGetName(const char** name, const void* function) {
    return serve(
        [&](Device& device) { result(name) = device.registry.kernel(function).name.c_str(); });
}
#endif

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
    return serve([&](Device& device) {
        result(attributes) = attributes_of(device.registry.kernel(function));
    });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
    return serve([&](Device& device) {
        cudaFuncAttributes& attributes = attributes_of(device.registry.kernel(function));
        if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
            require(value >= 0 && static_cast<size_t>(value) + attributes.sharedSizeBytes <=
                                      base_properties().sharedMemPerBlockOptin);
            attributes.maxDynamicSharedSizeBytes = value;
        } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
            require(value >= cudaSharedmemCarveoutDefault &&
                    value <= cudaSharedmemCarveoutMaxShared);
            attributes.preferredShmemCarveout = value;
        } else {
            refuse_unsupported("it set a kernel's attribute for clusters, which need a GPU");
        }
    });
}

// These two are preferences, which a GPU is free to ignore too.
cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache) {
    return serve([&](Device& device) { device.registry.kernel(function); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig) {
    return serve([&](Device& device) { device.registry.kernel(function); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int block_size, size_t shared_bytes) {
    return serve([&](Device& device) {
        const cudaOccDeviceProp properties = base_properties();
        const cudaOccFuncAttributes attributes = attributes_of(device.registry.kernel(function));
        const cudaOccDeviceState state;
        cudaOccResult occupancy;
        require(cudaOccMaxActiveBlocksPerMultiprocessor(&occupancy, &properties, &attributes,
                                                        &state, block_size,
                                                        shared_bytes) == CUDA_OCC_SUCCESS);
        result(blocks) = occupancy.activeBlocksPerMultiprocessor;
    });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function,
                                                                   int block_size,
                                                                   size_t shared_bytes, unsigned) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, block_size,
                                                         shared_bytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* function,
                                                      int blocks, int block_size) {
    return serve([&](Device& device) {
        const cudaOccDeviceProp properties = base_properties();
        const cudaOccFuncAttributes attributes = attributes_of(device.registry.kernel(function));
        const cudaOccDeviceState state;
        require(cudaOccAvailableDynamicSMemPerBlock(&result(bytes), &properties, &attributes,
                                                    &state, blocks,
                                                    block_size) == CUDA_OCC_SUCCESS);
    });
}

}  // extern "C"
}  // namespace nancast::program::runtime
