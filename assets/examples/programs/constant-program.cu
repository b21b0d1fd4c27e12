// Turns a fraction into an angle, between limits that lie in constant memory.
// With the argument `unset`, the host never sets the limits.
#include <cstdio>
#include <cstring>

__constant__ float lo, hi;

__global__ void to_angle(float p, float* angle) {
    *angle = p * (hi - lo) + 90;
}

int main(int argc, char** argv) {
    if (argc < 2 || std::strcmp(argv[1], "unset") != 0) {
        const float lowest = -90, highest = 90;
        cudaMemcpyToSymbol(lo, &lowest, sizeof lowest);
        cudaMemcpyToSymbol(hi, &highest, sizeof highest);
    }

    float *device_angle, angle;
    cudaMalloc(&device_angle, sizeof angle);
    to_angle<<<1, 1>>>(0.5f, device_angle);
    const cudaError_t error =
        cudaMemcpy(&angle, device_angle, sizeof angle, cudaMemcpyDeviceToHost);
    if (error != cudaSuccess) {
        std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
        return 1;
    }
    std::printf("%g\n", angle);
    cudaFree(device_angle);
}
