#include "bench/vulkan/scene.h"

namespace nancast::bench::vulkan {
namespace {

VkAccelerationStructureGeometryKHR opaque(VkGeometryTypeKHR type,
                                          const VkAccelerationStructureGeometryDataKHR& data) {
    return {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR, nullptr, type, data,
            VK_GEOMETRY_OPAQUE_BIT_KHR};
}

VkAccelerationStructureGeometryKHR triangle_geometry(const Buffer& positions, const Buffer& faces,
                                                     size_t vertices) {
    return opaque(
        VK_GEOMETRY_TYPE_TRIANGLES_KHR,
        {.triangles = {
             .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
             .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
             .vertexData = {positions.address},
             .vertexStride = sizeof(Vec3),
             .maxVertex = static_cast<uint32_t>(vertices - 1),
             .indexType = VK_INDEX_TYPE_UINT32,
             .indexData = {faces.address}}});
}

VkAccelerationStructureGeometryKHR instance_geometry(const Buffer& instance) {
    return opaque(
        VK_GEOMETRY_TYPE_INSTANCES_KHR,
        {.instances = {
             .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
             .data = {instance.address}}});
}

Buffer upload_instance(const Context& context, const Structure& triangles) {
    const VkAccelerationStructureInstanceKHR instance{
        .transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        .mask = 0xff,
        .flags = VK_GEOMETRY_INSTANCE_TRIANGLE_FACING_CULL_DISABLE_BIT_KHR,
        .accelerationStructureReference = triangles.address()};
    return context.upload(&instance, sizeof instance);
}

}  // namespace

Structure::Structure(const Context& context, VkAccelerationStructureTypeKHR type,
                     const VkAccelerationStructureGeometryKHR& geometry, uint32_t count)
    : context_(context), type_(type), geometry_(geometry), count_(count) {
    const auto info = build_info();
    const auto measure = NANCAST_VK(context, vkGetAccelerationStructureBuildSizesKHR);
    measure(context.device(), VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, &count_,
            &sizes_);
    storage_ = context.allocate(sizes_.accelerationStructureSize);
    scratch_ = context.allocate(sizes_.buildScratchSize);
    handle_ = context.create(NANCAST_VK(context, vkCreateAccelerationStructureKHR),
                             NANCAST_VK(context, vkDestroyAccelerationStructureKHR),
                             {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                              .buffer = storage_.handle.get(),
                              .size = sizes_.accelerationStructureSize,
                              .type = type},
                             "make an acceleration structure");
}

VkAccelerationStructureBuildGeometryInfoKHR Structure::build_info() const {
    return {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
            .type = type_,
            .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
            .mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR,
            .dstAccelerationStructure = handle_.get(),
            .geometryCount = 1,
            .pGeometries = &geometry_,
            .scratchData = {scratch_.address}};
}

TreeCost Structure::build() {
    const auto info = build_info();
    const VkAccelerationStructureBuildRangeInfoKHR range{.primitiveCount = count_};
    const auto* ranges = &range;
    const auto record = NANCAST_VK(context_, vkCmdBuildAccelerationStructuresKHR);
    return {context_.run([&](VkCommandBuffer commands) { record(commands, 1, &info, &ranges); }),
            sizes_.accelerationStructureSize};
}

VkDeviceAddress Structure::address() const {
    const VkAccelerationStructureDeviceAddressInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
        .accelerationStructure = handle_.get()};
    const auto address_of = NANCAST_VK(context_, vkGetAccelerationStructureDeviceAddressKHR);
    return address_of(context_.device(), &info);
}

TracedMesh::TracedMesh(const Context& context, const Mesh& mesh)
    : positions(context.upload(mesh.positions.data(), mesh.positions.size() * sizeof(Vec3))),
      faces(context.upload(mesh.faces.data(), mesh.faces.size() * sizeof(Corners))),
      bottom(context, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
             triangle_geometry(positions, faces, mesh.positions.size()),
             static_cast<uint32_t>(mesh.faces.size())),
      instance(upload_instance(context, bottom)),
      top(context, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, instance_geometry(instance), 1) {}

TreeCost TracedMesh::build() {
    const TreeCost cost = bottom.build();
    top.build();
    return cost;
}

}  // namespace nancast::bench::vulkan
