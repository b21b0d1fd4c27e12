// The mended twin of shared-halo.cu.
#include <cmath>
#include <cstdio>
constexpr int B = 32, N = 50;
__global__ void smooth(const float* in, float* out) {  // in has N + 2 values
    __shared__ float row[B + 2];
    const int t = threadIdx.x, i = blockIdx.x * B + t;
    if (i < N + 2) row[t] = in[i];
    if (t < 2 && i + B < N + 2) row[t + B] = in[i + B];
    __syncthreads();
    if (i < N) out[i] = (row[t] + row[t + 1] + row[t + 2]) / 3;
}
int main() {
    float ones[N + 2], *in, *out;
    for (float& v : ones) v = 1;
    cudaMalloc(&in, sizeof ones);
    cudaMalloc(&out, N * sizeof(float));
    cudaMemcpy(in, ones, sizeof ones, cudaMemcpyHostToDevice);
    smooth<<<2, B>>>(in, out);
    static float h[N];
    cudaError_t e = cudaMemcpy(h, out, sizeof h, cudaMemcpyDeviceToHost);
    if (e != cudaSuccess) return printf("CUDA: %s\n", cudaGetErrorString(e)), 1;
    int nans = 0;
    for (float v : h) nans += std::isnan(v);
    printf("%d of %d values are NaN\n", nans, N);
    printf("the last is %g, and should be 1\n", h[N - 1]);
}
