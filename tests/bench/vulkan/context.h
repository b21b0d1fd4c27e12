// A Vulkan device with ray-tracing pipelines: its memory, its one queue and its timer.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <memory>
#include <string>
#include <type_traits>

/// An extension's function, which the loader does not export.
#define NANCAST_VK(context, function) \
    reinterpret_cast<PFN_##function>(vkGetDeviceProcAddr((context).device(), #function))

namespace nancast::bench::vulkan {

void check(VkResult result, const char* action);

/// A handle that destroys its object.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

struct Buffer {
    Owned<VkDeviceMemory> memory;
    Owned<VkBuffer> handle;
    VkDeviceAddress address = 0;
};

using Commands = std::function<void(VkCommandBuffer)>;

class Context {
public:
    /// Prefers a discrete GPU. Fails with ErrorKind::device if no device can trace rays.
    Context();

    VkDevice device() const { return device_.get(); }
    std::string name() const { return properties_.properties.deviceName; }
    const VkPhysicalDeviceRayTracingPipelinePropertiesKHR& tracing_limits() const {
        return tracing_limits_;
    }

    /// Calls a vkCreate function, and ties the object to its vkDestroy function.
    template <class Info, class Handle>
    Owned<Handle> create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                          Handle*),
                         void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                         const Info& info, const char* action) const {
        Handle handle{};
        check(make(device(), &info, nullptr, &handle), action);
        return {handle, [destroy, owner = device()](Handle old) { destroy(owner, old, nullptr); }};
    }

    /// In the device's own memory, and fit for any use.
    Buffer allocate(size_t size) const;
    Buffer upload(const void* data, size_t size) const;
    void download(const Buffer& buffer, void* data, size_t size) const;

    /// Runs the commands `repeats` times, never overlapped, and waits. Returns the median of the
    /// device's times, in milliseconds.
    double run(const Commands& commands, int repeats = 1) const;

private:
    void choose_physical_device();
    void open_device();
    Buffer allocate(size_t size, VkMemoryPropertyFlags wanted) const;

    /// Host memory, and where it is mapped.
    std::pair<Buffer, void*> staging_buffer(size_t size) const;

    Owned<VkInstance> instance_;
    VkPhysicalDevice physical_ = nullptr;
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR tracing_limits_{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR};
    VkPhysicalDeviceProperties2 properties_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    Owned<VkDevice> device_;
    uint32_t family_ = 0;
    VkQueue queue_ = nullptr;
};

}  // namespace nancast::bench::vulkan
