// One launch overflows, the next makes a NaN of that, and with an argument another reads what
// nothing wrote.
#include <cstdio>

__global__ void grow(float* x) {
    x[threadIdx.x] = 3e37f * threadIdx.x;  // the overflow
}

__global__ void centre(const float* x, float* out) {
    out[threadIdx.x] = x[threadIdx.x] - x[31];  // the difference
}

namespace {

__global__ void cross(const float* edge, float* out) {
    float h[3];
    for (int i = 0; i < 2; ++i) h[i] = edge[i] + threadIdx.x;
    out[threadIdx.x] = h[0] * h[1] + h[2];  // the unwritten one
}

}  // namespace

int main(int count, char**) {
    float *x, *out;
    cudaMalloc(&x, 32 * sizeof(float));
    cudaMalloc(&out, 32 * sizeof(float));
    grow<<<1, 32>>>(x);
    if (count == 1) centre<<<1, 32>>>(x, out);
    if (count == 2) cross<<<1, 32>>>(x, out);
    std::printf("status %d\n", cudaDeviceSynchronize());
}
