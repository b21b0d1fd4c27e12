// The mended twin of half-density.cu.
#include <cmath>
#include <cstdio>
#include <cuda_fp16.h>
constexpr int RAYS = 32, STEPS = 4;
__global__ void density(float* sigma) {
    for (int k = 0; k < STEPS; ++k) {
        const __half feature = __float2half(400.0f * threadIdx.x), gain = __float2half(2.0f * k);
        const float raw = __half2float(feature) * __half2float(gain);
        sigma[threadIdx.x * STEPS + k] = fmaxf(raw, 0.0f);
    }
}
__global__ void march(const float* sigma, float* opacity) {
    float clear = 1;
    for (int k = 0; k < STEPS; ++k) {
        const float step = fminf(1e-4f, (STEPS - 1 - k) * 1e-4f);
        clear *= expf(-sigma[threadIdx.x * STEPS + k] * step);
    }
    opacity[threadIdx.x] = 1 - clear;
}
int main() {
    float *sigma, *opacity;
    cudaMalloc(&sigma, RAYS * STEPS * sizeof(float));
    cudaMalloc(&opacity, RAYS * sizeof(float));
    density<<<1, RAYS>>>(sigma);
    march<<<1, RAYS>>>(sigma, opacity);
    static float h[RAYS];
    cudaError_t e = cudaMemcpy(h, opacity, sizeof h, cudaMemcpyDeviceToHost);
    if (e != cudaSuccess) return printf("CUDA: %s\n", cudaGetErrorString(e)), 1;
    int nans = 0;
    for (float v : h) nans += std::isnan(v);
    printf("%d of %d values are NaN\n", nans, RAYS);
}
