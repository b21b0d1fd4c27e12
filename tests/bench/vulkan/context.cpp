#include "bench/vulkan/context.h"

#include <array>
#include <cstring>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/median.h"

namespace nancast::bench::vulkan {
namespace {

constexpr std::array tracing_extensions{VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME,
                                        VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                                        VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME};

/// Vulkan's lists take two calls: one for the count, one for the items.
template <class Item, class Function, class... Args>
std::vector<Item> enumerate(Function function, Args... args) {
    uint32_t count = 0;
    function(args..., &count, nullptr);
    std::vector<Item> items(count);
    function(args..., &count, items.data());
    return items;
}

bool traces_rays(VkPhysicalDevice device) {
    return std::ranges::any_of(
        enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, device, nullptr),
        [](const VkExtensionProperties& extension) {
            return std::string_view(extension.extensionName) == tracing_extensions[0];
        });
}

void wait_for_earlier_commands(VkCommandBuffer commands) {
    const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                  .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                  .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                                   VK_ACCESS_MEMORY_WRITE_BIT |
                                                   VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, nullptr, 0, nullptr);
}

Commands copy_commands(const Buffer& from, const Buffer& to, size_t size) {
    return [&from, &to, size](VkCommandBuffer commands) {
        const VkBufferCopy whole{0, 0, size};
        vkCmdCopyBuffer(commands, from.handle.get(), to.handle.get(), 1, &whole);
    };
}

}  // namespace

void check(VkResult result, const char* action) {
    if (result != VK_SUCCESS) fail_device("Vulkan could not {} (error {})", action, int(result));
}

Context::Context() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application};
    VkInstance instance = nullptr;
    check(vkCreateInstance(&info, nullptr, &instance), "find a driver");
    instance_ = {instance, [](VkInstance old) { vkDestroyInstance(old, nullptr); }};
    choose_physical_device();
    open_device();
}

void Context::choose_physical_device() {
    properties_.pNext = &tracing_limits_;
    for (VkPhysicalDevice device :
         enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance_.get())) {
        if (!traces_rays(device)) continue;
        physical_ = device;
        vkGetPhysicalDeviceProperties2(device, &properties_);
        if (properties_.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) break;
    }
    if (physical_ == nullptr) fail_device("no Vulkan device has ray-tracing pipelines");

    const auto families =
        enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, physical_);
    const auto family = std::ranges::find_if(families, [](const VkQueueFamilyProperties& each) {
        return (each.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0 && each.timestampValidBits > 0;
    });
    if (family == families.end()) fail_device("{} has no compute queue with a timer", name());
    family_ = static_cast<uint32_t>(family - families.begin());
}

void Context::open_device() {
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
        .rayTracingPipeline = VK_TRUE};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
        .pNext = &pipelines,
        .accelerationStructure = VK_TRUE};
    const VkPhysicalDeviceVulkan12Features features{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = &structures,
        .scalarBlockLayout = VK_TRUE,
        .bufferDeviceAddress = VK_TRUE};
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = family_,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = tracing_extensions.size(),
                                  .ppEnabledExtensionNames = tracing_extensions.data()};
    VkDevice opened = nullptr;
    check(vkCreateDevice(physical_, &info, nullptr, &opened), "open the device");
    device_ = {opened, [](VkDevice old) { vkDestroyDevice(old, nullptr); }};
    vkGetDeviceQueue(opened, family_, 0, &queue_);
}

Buffer Context::allocate(size_t size, VkMemoryPropertyFlags wanted) const {
    Buffer buffer;
    buffer.handle = create(
        vkCreateBuffer, vkDestroyBuffer,
        {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
         .size = size,
         .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                  VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                  VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                  VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                  VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR},
        "make a buffer");

    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device(), buffer.handle.get(), &needs);
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical_, &memory);
    uint32_t type = 0;
    while ((needs.memoryTypeBits >> type & 1) == 0 ||
           (memory.memoryTypes[type].propertyFlags & wanted) != wanted) {
        if (++type == memory.memoryTypeCount) fail_device("{} has no memory that fits", name());
    }
    const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                          .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    buffer.memory = create(vkAllocateMemory, vkFreeMemory,
                           {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type},
                           "allocate memory");
    check(vkBindBufferMemory(device(), buffer.handle.get(), buffer.memory.get(), 0), "bind memory");

    const VkBufferDeviceAddressInfo address{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = buffer.handle.get()};
    buffer.address = vkGetBufferDeviceAddress(device(), &address);
    return buffer;
}

Buffer Context::allocate(size_t size) const {
    return allocate(size, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
}

std::pair<Buffer, void*> Context::staging_buffer(size_t size) const {
    Buffer buffer =
        allocate(size, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                           VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    void* mapped = nullptr;
    check(vkMapMemory(device(), buffer.memory.get(), 0, size, 0, &mapped), "map memory");
    return {std::move(buffer), mapped};
}

Buffer Context::upload(const void* data, size_t size) const {
    const auto [staging, mapped] = staging_buffer(size);
    std::memcpy(mapped, data, size);
    Buffer buffer = allocate(size);
    run(copy_commands(staging, buffer, size));
    return buffer;
}

void Context::download(const Buffer& buffer, void* data, size_t size) const {
    const auto [staging, mapped] = staging_buffer(size);
    run(copy_commands(buffer, staging, size));
    std::memcpy(data, mapped, size);
}

double Context::run(const Commands& commands, int repeats) const {
    const auto stamps = static_cast<uint32_t>(2 * repeats);
    const auto timer = create(vkCreateQueryPool, vkDestroyQueryPool,
                              {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                               .queryType = VK_QUERY_TYPE_TIMESTAMP,
                               .queryCount = stamps},
                              "make a timer");
    const auto pool =
        create(vkCreateCommandPool, vkDestroyCommandPool,
               {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family_},
               "make a command pool");
    const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = pool.get(),
                                          .commandBufferCount = 1};
    VkCommandBuffer buffer = nullptr;
    check(vkAllocateCommandBuffers(device(), &one, &buffer), "make a command buffer");

    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(buffer, &begin), "record commands");
    vkCmdResetQueryPool(buffer, timer.get(), 0, stamps);
    for (uint32_t stamp = 0; stamp < stamps; stamp += 2) {
        vkCmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer.get(), stamp);
        commands(buffer);
        vkCmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer.get(), stamp + 1);
        wait_for_earlier_commands(buffer);
    }
    check(vkEndCommandBuffer(buffer), "record commands");
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &buffer};
    check(vkQueueSubmit(queue_, 1, &submit, nullptr), "submit commands");
    check(vkQueueWaitIdle(queue_), "finish its commands");

    std::vector<uint64_t> ticks(stamps);
    check(vkGetQueryPoolResults(device(), timer.get(), 0, stamps, stamps * sizeof(uint64_t),
                                ticks.data(), sizeof(uint64_t),
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "read its timer");
    const double tick_milliseconds = properties_.properties.limits.timestampPeriod * 1e-6;
    const uint64_t* next = ticks.data();
    return median_of_runs(repeats, [&] {
        const uint64_t start = *next++;
        return double(*next++ - start) * tick_milliseconds;
    });
}

}  // namespace nancast::bench::vulkan
