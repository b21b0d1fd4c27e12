#include "base/error.h"
#include "texture_cases.h"

#if NANCAST_CUDA
#include <algorithm>

#include "cuda/buffer.h"
#include "cuda/driver.h"
#include "cuda/module.h"

namespace nancast::test {
namespace {

CUarray_format array_format(const ptx::Texture& texture) {
    constexpr CUarray_format formats[3][3] = {
        {CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT32},
        {CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT32},
        {CU_AD_FORMAT_HALF, CU_AD_FORMAT_HALF, CU_AD_FORMAT_FLOAT}};
    return formats[static_cast<int>(texture.format)][texture.channel_bits / 16];
}

CUarray array_of(const TextureCase& sampled, const cuda::Buffer& texels) {
    const ptx::Texture& texture = sampled.texture;
    CUDA_ARRAY3D_DESCRIPTOR shape{texture.width,
                                  texture.height == 1 ? 0 : texture.height,
                                  texture.depth == 1 ? 0 : texture.depth,
                                  array_format(texture),
                                  texture.channels,
                                  0};
    if (sampled.geometry[0] == 'a') shape.Flags |= CUDA_ARRAY3D_LAYERED;
    if (sampled.geometry.ends_with("cube")) shape.Flags |= CUDA_ARRAY3D_CUBEMAP;
    if (sampled.is_surface()) shape.Flags |= CUDA_ARRAY3D_SURFACE_LDST;
    if (sampled.instruction.starts_with("tld4")) shape.Flags |= CUDA_ARRAY3D_TEXTURE_GATHER;
    CUarray array = nullptr;
    NANCAST_CU(cuArray3DCreate, &array, &shape);
    CUDA_MEMCPY3D copy{};
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = texels.address();
    copy.srcPitch = copy.WidthInBytes = texture.pitch;
    copy.srcHeight = copy.Height = texture.height;
    copy.Depth = texture.depth;
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = array;
    NANCAST_CU(cuMemcpy3D, &copy);
    return array;
}

CUDA_TEXTURE_DESC modes_of(const ptx::Texture& texture) {
    CUDA_TEXTURE_DESC modes{};
    for (size_t axis = 0; axis < 3; ++axis)
        modes.addressMode[axis] = static_cast<CUaddress_mode>(texture.address_modes[axis]);
    modes.filterMode = texture.linear_filter ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    if (!texture.normalised_reads) modes.flags |= CU_TRSF_READ_AS_INTEGER;
    if (texture.normalised_coordinates) modes.flags |= CU_TRSF_NORMALIZED_COORDINATES;
    if (texture.srgb) modes.flags |= CU_TRSF_SRGB;
    std::ranges::copy(texture.border_colour, modes.borderColor);
    return modes;
}

}  // namespace

std::vector<uint32_t> sample_on_gpu(const TextureCase& sampled) {
    const cuda::Buffer texels(sampled.texels()), coordinates(sampled.coordinates()),
        results(coordinates.size());
    CUDA_RESOURCE_DESC resource{};
    CUarray array = nullptr;
    if (sampled.texture.is_linear_memory) {
        resource.resType = CU_RESOURCE_TYPE_LINEAR;
        resource.res.linear = {texels.address(), array_format(sampled.texture),
                               sampled.texture.channels, texels.size()};
    } else {
        resource.resType = CU_RESOURCE_TYPE_ARRAY;
        resource.res.array.hArray = array = array_of(sampled, texels);
    }
    const CUDA_TEXTURE_DESC modes = modes_of(sampled.texture);
    unsigned long long handle = 0, from = coordinates.address(), to = results.address();
    if (sampled.is_surface()) {
        NANCAST_CU(cuSurfObjectCreate, &handle, &resource);
    } else {
        NANCAST_CU(cuTexObjectCreate, &handle, &resource, &modes, nullptr);
    }
    void* arguments[] = {&handle, &from, &to};
    const cuda::Module module(sampled.ptx());
    module.launch("probe", {texture_samples / 128, 1, 1}, {128, 1, 1}, arguments);
    std::vector<uint32_t> words = results.download<uint32_t>(size_t{4} * texture_samples);
    if (sampled.is_surface()) {
        NANCAST_CU(cuSurfObjectDestroy, handle);
    } else {
        NANCAST_CU(cuTexObjectDestroy, handle);
    }
    if (array) NANCAST_CU(cuArrayDestroy, array);
    return words;
}

}  // namespace nancast::test
#else
std::vector<uint32_t> nancast::test::sample_on_gpu(const TextureCase&) {
    fail("this build has no CUDA");
}
#endif
