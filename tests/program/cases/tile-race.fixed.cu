// The mended twin of tile-race.cu.
#include <cmath>
#include <cstdio>
constexpr int T = 64, TILES = 4;
__global__ void nearest(const float* depth, float* out) {
    __shared__ float tile[T];
    float sum = 0;
    for (int b = 0; b < TILES; ++b) {
        tile[threadIdx.x] = depth[b * T + threadIdx.x];
        __syncthreads();
        const float far = b + 1;  // every depth of tile b is below this
        for (int k = 0; k < T; ++k) sum += sqrtf(far - tile[k]);
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}
int main() {
    float z[T * TILES], *depth, *out;
    for (int i = 0; i < T * TILES; ++i) z[i] = (i + 0.5f) / T;
    cudaMalloc(&depth, sizeof z);
    cudaMalloc(&out, T * sizeof(float));
    cudaMemcpy(depth, z, sizeof z, cudaMemcpyHostToDevice);
    nearest<<<1, T>>>(depth, out);
    static float h[T];
    cudaError_t e = cudaMemcpy(h, out, sizeof h, cudaMemcpyDeviceToHost);
    if (e != cudaSuccess) return printf("CUDA: %s\n", cudaGetErrorString(e)), 1;
    int nans = 0;
    for (float v : h) nans += std::isnan(v);
    printf("%d of %d values are NaN\n", nans, T);
}
