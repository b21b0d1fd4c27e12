// A whole program with a NaN, for the installed nancast to explain.
__global__ void take_roots(float* out) {
    out[threadIdx.x] = sqrtf(threadIdx.x - 2.0f);
}

int main() {
    float* out;
    cudaMalloc(&out, 32 * sizeof(float));
    take_roots<<<1, 32>>>(out);
    return cudaDeviceSynchronize() != cudaSuccess;
}
