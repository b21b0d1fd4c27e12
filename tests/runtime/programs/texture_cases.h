// Texture and surface objects.
#pragma once

#include "checks.h"

__global__ void sample(float* out, cudaTextureObject_t filtered, cudaTextureObject_t wrapped,
                       cudaTextureObject_t linear, cudaTextureObject_t pitched) {
    out[0] = tex2D<float>(filtered, 1.5f, 0.5f);
    out[1] = tex2D<float>(filtered, 2.0f, 1.0f);
    out[2] = tex2D<float>(filtered, 9.0f, 9.0f);
    out[3] = tex2D<float>(wrapped, 1.3f, 0.75f);
    out[4] = tex1Dfetch<float4>(linear, 1).z;
    out[5] = tex2D<float>(pitched, 2.5f, 1.5f);
}

__global__ void double_surface(cudaSurfaceObject_t surface) {
    const int x = 4 * threadIdx.x, y = threadIdx.y;
    surf2Dwrite(2 * surf2Dread<float>(surface, x, y), surface, x, y);
}

inline cudaTextureObject_t texture_of(const cudaResourceDesc& resource,
                                      const cudaTextureDesc& sampling) {
    cudaTextureObject_t texture = 0;
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    return texture;
}

inline void textures() {
    const std::vector<float> texels = counting<float>(8);
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc array{cudaResourceTypeArray};
    OK(cudaMallocArray(&array.res.array.array, &format, 4, 2, cudaArraySurfaceLoadStore));
    OK(cudaMemcpy2DToArray(array.res.array.array, 0, 0, texels.data(), 16, 16, 2,
                           cudaMemcpyHostToDevice));
    cudaSurfaceObject_t surface = 0;
    OK(cudaCreateSurfaceObject(&surface, &array));
    double_surface<<<1, dim3(4, 2)>>>(surface);

    cudaResourceDesc linear{cudaResourceTypeLinear};
    const std::vector<unsigned char> bytes = {0, 0, 0, 0, 0, 0, 255, 0};
    linear.res.linear = {on_device(bytes), cudaCreateChannelDesc<uchar4>(), bytes.size()};
    cudaResourceDesc pitched{cudaResourceTypePitch2D};
    pitched.res.pitch2D = {on_device(counting<float>(16)), format, 4, 2, 32};

    cudaTextureDesc filtered{}, wrapped{}, normalised{};
    filtered.filterMode = cudaFilterModeLinear;
    filtered.addressMode[0] = filtered.addressMode[1] = cudaAddressModeClamp;
    wrapped.normalizedCoords = 1;
    normalised.readMode = cudaReadModeNormalizedFloat;
    const cudaTextureObject_t first = texture_of(array, filtered);
    float* out = on_device(std::vector<float>(6));
    sample<<<1, 1>>>(out, first, texture_of(array, wrapped), texture_of(linear, normalised),
                     texture_of(pitched, {}));
    const std::vector<float> got = on_host(out, 6), wanted = {2, 7, 14, 10, 1, 10};
    for (size_t i = 0; i < got.size(); ++i) EQUAL(got[i], wanted[i]);

    cudaResourceDesc asked{};
    OK(cudaGetTextureObjectResourceDesc(&asked, first));
    CHECK(asked.res.array.array == array.res.array.array);
    cudaTextureObject_t refused = 0;
    pitched.res.pitch2D.desc = cudaCreateChannelDesc<int>();
    FAILS(cudaErrorInvalidFilterSetting,
          cudaCreateTextureObject(&refused, &pitched, &filtered, nullptr));
    OK(cudaDestroyTextureObject(first));
    OK(cudaDestroySurfaceObject(surface));
}
