// Launches in which few threads matter. The argument chooses the case.
#include <cstdio>
#include <string>

constexpr int count = 6 * 5 * 2 * 8 * 4 * 2;

__device__ int own_index() {
    const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

// In place, so a copy that left its writes behind would change the sum.
__global__ void step(float* levels, float* roots) {
    const int i = own_index();
    levels[i] -= 1;
    roots[i] = sqrtf(levels[i]);  // the root
}

// The optimiser takes the root and clamps it before it knows whether that is wanted.
__global__ void guarded(float* levels, float* roots) {
    const int i = own_index();
    const float level = levels[i] -= 1, clamped = fminf(__fsqrt_rn(level), 5.0f);  // the clamp
    roots[i] = level >= 0 || (i == 1000 && level < -2) ? clamped : 0;
}

int main(int, char** arguments) {
    float *levels, *roots;
    cudaMallocManaged(&levels, count * sizeof(float));
    cudaMalloc(&roots, count * sizeof(float));
    for (int i = 0; i < count; ++i) levels[i] = i % 500 == 0 ? 0.5f : 9;
    for (int launch = 0; launch < 3; ++launch)
        (arguments[1] == std::string("step") ? step : guarded)<<<dim3(6, 5, 2), dim3(8, 4, 2)>>>(levels, roots);
    cudaDeviceSynchronize();
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += levels[i];
    std::printf("sum %.1f\n", sum);
}
