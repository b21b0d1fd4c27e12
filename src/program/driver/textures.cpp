// The driver's description of a texture, as the emulator's.
#include <algorithm>

#include "program/driver/gpu_backend.h"
#include "program/driver/real.h"

namespace nancast::program {
namespace {

using ptx::Texture;

/// False for a format that is compressed or planar.
bool set_format(Texture& texture, CUarray_format format, unsigned channels) {
    using enum Texture::Format;
    constexpr std::tuple<CUarray_format, Texture::Format, uint8_t> formats[] = {
        {CU_AD_FORMAT_UNSIGNED_INT8, unsigned_integer, 8},
        {CU_AD_FORMAT_UNSIGNED_INT16, unsigned_integer, 16},
        {CU_AD_FORMAT_UNSIGNED_INT32, unsigned_integer, 32},
        {CU_AD_FORMAT_SIGNED_INT8, signed_integer, 8},
        {CU_AD_FORMAT_SIGNED_INT16, signed_integer, 16},
        {CU_AD_FORMAT_SIGNED_INT32, signed_integer, 32},
        {CU_AD_FORMAT_HALF, floating, 16},
        {CU_AD_FORMAT_FLOAT, floating, 32}};
    texture.channels = static_cast<uint8_t>(channels);
    for (const auto& row : formats) {
        if (std::get<0>(row) != format) continue;
        std::tie(std::ignore, texture.format, texture.channel_bits) = row;
        return true;
    }
    return false;
}

void set_modes(Texture& texture, const CUDA_TEXTURE_DESC& modes) {
    for (size_t axis = 0; axis < texture.address_modes.size(); ++axis)
        texture.address_modes[axis] = static_cast<Texture::AddressMode>(modes.addressMode[axis]);
    texture.linear_filter = modes.filterMode == CU_TR_FILTER_MODE_LINEAR;
    texture.normalised_coordinates = (modes.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
    texture.normalised_reads = (modes.flags & CU_TRSF_READ_AS_INTEGER) == 0 &&
                               texture.format != Texture::Format::floating &&
                               texture.channel_bits < 32;
    texture.srgb = (modes.flags & CU_TRSF_SRGB) != 0;
    std::ranges::copy(modes.borderColor, texture.border_colour.begin());
}

bool copy_array(TextureImage& image, CUarray array) {
    Texture& texture = image.texture;
    CUDA_ARRAY3D_DESCRIPTOR shape{};
    if (NANCAST_REAL_UNCHECKED(cuArray3DGetDescriptor, &shape, array) != CUDA_SUCCESS ||
        !set_format(texture, shape.Format, shape.NumChannels))
        return false;
    texture.width = static_cast<uint32_t>(shape.Width);
    texture.height = std::max(static_cast<uint32_t>(shape.Height), 1U);
    texture.depth = std::max(static_cast<uint32_t>(shape.Depth), 1U);
    texture.pitch = shape.Width * texture.texel_size();
    // A real address has 48 bits or so, and a handle is a small number.
    texture.address = (uint64_t{0x70} << 56) + (texture.handle << 36);
    image.texels.resize(texture.pitch * texture.height * texture.depth);

    CUDA_MEMCPY3D copy{};
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcArray = array;
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = image.texels.data();
    copy.dstPitch = copy.WidthInBytes = texture.pitch;
    copy.dstHeight = copy.Height = texture.height;
    copy.Depth = texture.depth;
    return NANCAST_REAL_UNCHECKED(cuMemcpy3D, &copy) == CUDA_SUCCESS;
}

}  // namespace

std::optional<TextureImage> image_of(uint64_t handle, const TextureObject& object) {
    TextureImage image{{.handle = handle}};
    Texture& texture = image.texture;
    const auto& resource = object.resource.res;
    if (object.resource.resType == CU_RESOURCE_TYPE_ARRAY) {
        if (!copy_array(image, resource.array.hArray)) return std::nullopt;
    } else if (object.resource.resType == CU_RESOURCE_TYPE_LINEAR) {
        if (!set_format(texture, resource.linear.format, resource.linear.numChannels))
            return std::nullopt;
        texture.address = resource.linear.devPtr;
        texture.pitch = resource.linear.sizeInBytes;
        texture.width = static_cast<uint32_t>(texture.pitch / texture.texel_size());
        texture.is_linear_memory = true;
    } else if (object.resource.resType == CU_RESOURCE_TYPE_PITCH2D &&
               set_format(texture, resource.pitch2D.format, resource.pitch2D.numChannels)) {
        texture.address = resource.pitch2D.devPtr;
        texture.pitch = resource.pitch2D.pitchInBytes;
        texture.width = static_cast<uint32_t>(resource.pitch2D.width);
        texture.height = static_cast<uint32_t>(resource.pitch2D.height);
    } else {
        return std::nullopt;
    }
    set_modes(texture, object.modes);
    return image;
}

}  // namespace nancast::program
