// The mended twin of perspective.cu.
#include <cmath>
#include <cstdio>
constexpr int S = 8;
__global__ void raster(float3 z, float* zbuf) {
    const float b1 = threadIdx.x * 0.5f - 1, b2 = threadIdx.y * 0.5f - 1, b0 = 1 - b1 - b2;
    const float p0 = b0 / z.x, p1 = b1 / z.y, p2 = b2 / z.z;
    const float total = fmaxf(p0 + p1 + p2, 1e-6f);
    const float w0 = p0 / total, w1 = p1 / total, w2 = p2 / total;
    zbuf[threadIdx.y * S + threadIdx.x] = w0 * z.x + w1 * z.y + w2 * z.z;
}
int main() {
    float* zbuf;
    cudaMalloc(&zbuf, S * S * sizeof(float));
    raster<<<1, dim3(S, S)>>>(make_float3(1, 2, 2), zbuf);
    static float h[S * S];
    cudaError_t e = cudaMemcpy(h, zbuf, sizeof h, cudaMemcpyDeviceToHost);
    if (e != cudaSuccess) return printf("CUDA: %s\n", cudaGetErrorString(e)), 1;
    int nans = 0;
    for (float v : h) nans += std::isnan(v);
    printf("%d of %d values are NaN\n", nans, S * S);
}
