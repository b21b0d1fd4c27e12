// The mended twin of padded-channel.cu.
#include <cmath>
#include <cstdio>
constexpr int N = 64;
__global__ void pad(float* color) {
    for (int c = 0; c < 3; ++c) color[4 * threadIdx.x + c] = 0.1f * (c + 1);
    color[4 * threadIdx.x + 3] = 0;
}
__global__ void opacity_gradient(const float* color, float* grad) {
    const float d_pixel[4] = {1, 0.5f, 0.25f, 0};
    float g = 0;
    for (int c = 0; c < 4; ++c)
        g += color[4 * threadIdx.x + c] * d_pixel[c];
    grad[threadIdx.x] = g;
}
int main() {
    float *color, *grad;
    cudaMalloc(&color, 4 * N * sizeof(float));
    cudaMalloc(&grad, N * sizeof(float));
    pad<<<1, N>>>(color);
    opacity_gradient<<<1, N>>>(color, grad);
    static float h[N];
    cudaError_t e = cudaMemcpy(h, grad, sizeof h, cudaMemcpyDeviceToHost);
    if (e != cudaSuccess) return printf("CUDA: %s\n", cudaGetErrorString(e)), 1;
    int nans = 0;
    for (float v : h) nans += std::isnan(v);
    printf("%d of %d values are NaN\n", nans, N);
}
