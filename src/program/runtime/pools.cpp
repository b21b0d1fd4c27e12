// The pools of the stream-ordered allocator.
#include "program/runtime/device.h"

namespace nancast::program::runtime {
namespace {

uint64_t& pool_setting(Device& device, cudaMemPool_t pool, cudaMemPoolAttr attribute) {
    auto& settings = device.context.pools.at(pool).settings;
    if (!settings.contains(attribute))
        refuse_unsupported("it asked for a memory pool's statistics, which need a GPU");
    return settings[attribute];
}

bool is_wide_setting(cudaMemPoolAttr attribute) {
    return attribute == cudaMemPoolAttrReleaseThreshold;
}

}  // namespace

extern "C" {

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int number) {
    return serve([&](Device& device) {
        require_device(number);
        result(pool) = device.context.default_pool;
    });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int number) {
    return serve([&](Device& device) {
        require_device(number);
        result(pool) = device.context.current_pool;
    });
}

cudaError_t cudaDeviceSetMemPool(int number, cudaMemPool_t pool) {
    return serve([&](Device& device) {
        require_device(number);
        device.context.pools.at(pool);
        device.context.current_pool = pool;
    });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
    return serve([&](Device& device) {
        require(properties != nullptr);
        if (properties->location.type != cudaMemLocationTypeDevice)
            refuse_unsupported("it made a memory pool on the host, which needs a GPU");
        result(pool) = device.context.pools.add({});
    });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    return serve([&](Device& device) {
        Context& context = device.context;
        require(pool != context.default_pool);
        context.pools.remove(pool);
        if (context.current_pool == pool) context.current_pool = context.default_pool;
    });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
    return serve([&](Device& device) { device.context.pools.at(pool); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return serve([&](Device& device) {
        require(value != nullptr);
        pool_setting(device, pool, attribute) = is_wide_setting(attribute)
                                                    ? *static_cast<uint64_t*>(value)
                                                    : *static_cast<uint32_t*>(value);
    });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return serve([&](Device& device) {
        const uint64_t setting = pool_setting(device, pool, attribute);
        if (is_wide_setting(attribute)) {
            result(static_cast<uint64_t*>(value)) = setting;
        } else {
            result(static_cast<uint32_t*>(value)) = static_cast<uint32_t>(setting);
        }
    });
}

}  // extern "C"
}  // namespace nancast::program::runtime
