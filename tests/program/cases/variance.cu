// The variance of 32 values about the mean that the argument gives, in one pass.
#include <cstdio>
#include <cstdlib>

__global__ void variance(float mean, float* out) {
    __shared__ float squares[32];
    const float value = mean + 0.01F * threadIdx.x;
    squares[threadIdx.x] = value * value;
    float sum = value, sum_of_squares = 0;
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
    __syncthreads();
    for (const float square : squares) sum_of_squares += square;
    out[threadIdx.x] = sum_of_squares / 32 - (sum / 32) * (sum / 32);  // cancels
}

int main(int, char** words) {
    float* out = nullptr;
    cudaMallocManaged(&out, 32 * sizeof(float));
    variance<<<1, 32>>>(std::atof(words[1]), out);
    cudaDeviceSynchronize();
    std::printf("%g\n", out[0]);
}
