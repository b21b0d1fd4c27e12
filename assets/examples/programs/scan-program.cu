// The running sums of 512 weights, by CUB. With the argument `nan`, one weight is NaN.
#include <cmath>
#include <cstdio>
#include <cstring>
#include <cub/device/device_scan.cuh>
#include <vector>

int main(int argc, char** argv) {
    const int count = 512;
    const size_t bytes = count * sizeof(float);
    std::vector<float> weights(count), sums(count);
    for (int i = 0; i < count; ++i) weights[i] = 0.25f * (i % 8);
    if (argc > 1 && std::strcmp(argv[1], "nan") == 0) weights[300] = NAN;

    float *device_weights, *device_sums;
    cudaMalloc(&device_weights, bytes);
    cudaMalloc(&device_sums, bytes);
    cudaMemcpy(device_weights, weights.data(), bytes, cudaMemcpyHostToDevice);

    // The first call only asks how much scratch memory the second needs.
    void* scratch = nullptr;
    size_t scratch_bytes = 0;
    cub::DeviceScan::ExclusiveSum(scratch, scratch_bytes, device_weights, device_sums, count);
    cudaMalloc(&scratch, scratch_bytes);
    cudaError_t error =
        cub::DeviceScan::ExclusiveSum(scratch, scratch_bytes, device_weights, device_sums, count);
    if (error == cudaSuccess) {
        error = cudaMemcpy(sums.data(), device_sums, bytes, cudaMemcpyDeviceToHost);
    }
    if (error != cudaSuccess) {
        std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
        return 1;
    }

    int nans = 0;
    for (const float sum : sums) nans += std::isnan(sum);
    std::printf("the last sum is %g, and %d of %d are NaN\n", sums.back(), nans, count);
    cudaFree(scratch);
    cudaFree(device_sums);
    cudaFree(device_weights);
}
