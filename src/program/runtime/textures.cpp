// Texture and surface objects.
#include <algorithm>

#include "program/runtime/device.h"
#include "program/runtime/properties.h"

namespace nancast::program::runtime {
namespace {

ptx::Texture texels_at(const void* start, const cudaChannelFormatDesc& format, size_t pitch,
                       cudaExtent size) {
    require_valid_format(format);
    require(std::max({size.width, size.height, size.depth}) <= UINT32_MAX);
    return {
        .address = address_of_pointer(start),
        .pitch = pitch,
        .width = static_cast<uint32_t>(size.width),
        .height = static_cast<uint32_t>(size.height),
        .depth = static_cast<uint32_t>(size.depth),
        .format = static_cast<ptx::Texture::Format>(format.f),
        .channels = static_cast<uint8_t>(8 * texel_size(format) / static_cast<size_t>(format.x)),
        .channel_bits = static_cast<uint8_t>(format.x)};
}

void require_texture_start(const Memory& memory, const void* start) {
    const Allocation* found = memory.find(start);
    require(found != nullptr);
    // The emulator aligns a variable to only 256 bytes, which the program can't help.
    require(found->is_variable() ||
            address_of_pointer(start) % base_properties().textureAlignment == 0);
}

ptx::Texture layout_of(Device& device, const cudaResourceDesc& resource) {
    if (resource.resType == cudaResourceTypeArray) {
        const CudaArray& array = device.context.arrays.at(resource.res.array.array);
        return texels_at(array.data, array.format, array.row_bytes(),
                         {array.extent.width, array.rows(), array.slices()});
    }
    if (resource.resType == cudaResourceTypeLinear) {
        const auto& linear = resource.res.linear;
        require_texture_start(device.memory, linear.devPtr);
        require_valid_format(linear.desc);
        ptx::Texture layout = texels_at(linear.devPtr, linear.desc, linear.sizeInBytes,
                                        {linear.sizeInBytes / texel_size(linear.desc), 1, 1});
        layout.is_linear_memory = true;
        return layout;
    }
    // No mipmapped array can have been made.
    require(resource.resType == cudaResourceTypePitch2D);
    const auto& rows = resource.res.pitch2D;
    require_texture_start(device.memory, rows.devPtr);
    require(rows.width != 0 && rows.height != 0 &&
            rows.pitchInBytes % base_properties().texturePitchAlignment == 0 &&
            rows.pitchInBytes >= checked_size(texel_size(rows.desc), rows.width, 1));
    return texels_at(rows.devPtr, rows.desc, rows.pitchInBytes, {rows.width, rows.height, 1});
}

void set_sampling(ptx::Texture& layout, const cudaTextureDesc& sampling) {
    const bool is_integer = layout.format != ptx::Texture::Format::floating;
    const bool normalises = sampling.readMode == cudaReadModeNormalizedFloat;
    require(!normalises || (is_integer && layout.channel_bits < 32) || layout.channel_bits == 16,
            cudaErrorInvalidNormSetting);
    layout.normalised_reads = normalises && is_integer;
    layout.srgb = sampling.sRGB != 0;
    if (layout.is_linear_memory) return;

    layout.linear_filter = sampling.filterMode == cudaFilterModeLinear;
    require(!layout.linear_filter || !is_integer || normalises, cudaErrorInvalidFilterSetting);
    layout.normalised_coordinates = sampling.normalizedCoords != 0;
    std::ranges::transform(sampling.addressMode, layout.address_modes.begin(), [](auto mode) {
        require(mode <= cudaAddressModeBorder);
        return static_cast<ptx::Texture::AddressMode>(mode);
    });
    std::ranges::copy(sampling.borderColor, layout.border_colour.begin());
}

}  // namespace

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* handle, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
    return serve([&](Device& device) {
        require(handle != nullptr && resource != nullptr && sampling != nullptr);
        if (view != nullptr)
            refuse_unsupported("it made a texture with a resource view, which needs a GPU");
        ptx::Texture layout = layout_of(device, *resource);
        set_sampling(layout, *sampling);
        *handle = device.context.textures.add({layout, *resource, *sampling});
    });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* handle, const cudaResourceDesc* resource) {
    return serve([&](Device& device) {
        require(handle != nullptr && resource != nullptr &&
                resource->resType == cudaResourceTypeArray);
        *handle = device.context.textures.add({layout_of(device, *resource), *resource, {}});
    });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
    return serve([&](Device& device) {
        if (handle != 0) device.context.textures.remove(handle);
    });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) {
    return cudaDestroyTextureObject(handle);
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t handle) {
    return serve(
        [&](Device& device) { result(resource) = device.context.textures.at(handle).resource; });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t handle) {
    return cudaGetTextureObjectResourceDesc(resource, handle);
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t handle) {
    return serve(
        [&](Device& device) { result(sampling) = device.context.textures.at(handle).sampling; });
}

}  // extern "C"
}  // namespace nancast::program::runtime
