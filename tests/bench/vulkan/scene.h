#pragma once

#include "bench/vulkan/context.h"
#include "raycast/device.h"

namespace nancast::bench::vulkan {

/// An acceleration structure of one geometry, which prefers fast tracing.
class Structure {
public:
    Structure(const Context& context, VkAccelerationStructureTypeKHR type,
              const VkAccelerationStructureGeometryKHR& geometry, uint32_t count);

    /// The time leaves out the allocations, which the constructor has made.
    TreeCost build();

    VkDeviceAddress address() const;

private:
    VkAccelerationStructureBuildGeometryInfoKHR build_info() const;

    const Context& context_;
    VkAccelerationStructureTypeKHR type_;
    VkAccelerationStructureGeometryKHR geometry_;
    uint32_t count_;
    VkAccelerationStructureBuildSizesInfoKHR sizes_{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    Buffer storage_, scratch_;
    Owned<VkAccelerationStructureKHR> handle_;
};

/// A mesh on the device, as one opaque instance.
struct TracedMesh {
    TracedMesh(const Context& context, const Mesh& mesh);

    /// Builds both levels; the cost is the triangles' level alone.
    TreeCost build();

    Buffer positions, faces;
    Structure bottom;
    Buffer instance;
    Structure top;
};

}  // namespace nancast::bench::vulkan
