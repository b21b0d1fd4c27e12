// The mended twin of sticky-frames.cu.
#include <cmath>
#include <cstdio>
constexpr int N = 64, FRAMES = 16;
__global__ void light(float* sample, int frame) {
    const float x = 1 + threadIdx.x % 8, y = 1 + threadIdx.x / 8, z = 4;
    const float inv = 1 / sqrtf(x * x + y * y + z * z), nx = x * inv, ny = y * inv, nz = z * inv;
    const float facing = frame == int(threadIdx.x % 13) ? 1.0f : 0.9f;
    const float c = fminf(facing * (nx * nx + ny * ny + nz * nz), 1.0f);
    sample[threadIdx.x] = sqrtf(1 - c * c);
}
__global__ void accumulate(float* mean, const float* sample, int frame) {
    mean[threadIdx.x] += (sample[threadIdx.x] - mean[threadIdx.x]) / (frame + 1);
}
int main() {
    float *sample, *mean;
    cudaMalloc(&sample, N * sizeof(float));
    cudaMalloc(&mean, N * sizeof(float));
    cudaMemset(mean, 0, N * sizeof(float));
    for (int frame = 0; frame < FRAMES; ++frame) {
        light<<<1, N>>>(sample, frame);
        accumulate<<<1, N>>>(mean, sample, frame);
    }
    static float h[N];
    cudaError_t e = cudaMemcpy(h, mean, sizeof h, cudaMemcpyDeviceToHost);
    if (e != cudaSuccess) return printf("CUDA: %s\n", cudaGetErrorString(e)), 1;
    int nans = 0;
    for (float v : h) nans += std::isnan(v);
    printf("%d of %d values are NaN\n", nans, N);
}
