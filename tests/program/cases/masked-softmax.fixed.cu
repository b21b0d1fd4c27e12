// The mended twin of masked-softmax.cu.
#include <cmath>
#include <cstdio>
constexpr int N = 32;
__global__ void softmax(const float* score, float* out) {
    const float mine = score[threadIdx.x];
    float top = mine, sum = 1;
    for (int d = 1; d < N; d *= 2) {
        const float top2 = __shfl_xor_sync(~0u, top, d), sum2 = __shfl_xor_sync(~0u, sum, d);
        const float both = fmaxf(fmaxf(top, top2), -1e30f);
        sum = sum * expf(top - both) + sum2 * expf(top2 - both);
        top = both;
    }
    out[threadIdx.x] = expf(mine - top) / sum;
}
int main() {
    float s[N], *score, *out;
    for (int i = 0; i < N; ++i) s[i] = i < 30 ? 0.1f * i : -INFINITY;
    cudaMalloc(&score, sizeof s);
    cudaMalloc(&out, sizeof s);
    cudaMemcpy(score, s, sizeof s, cudaMemcpyHostToDevice);
    softmax<<<1, N>>>(score, out);
    static float h[N];
    cudaError_t e = cudaMemcpy(h, out, sizeof h, cudaMemcpyDeviceToHost);
    if (e != cudaSuccess) return printf("CUDA: %s\n", cudaGetErrorString(e)), 1;
    int nans = 0;
    for (float v : h) nans += std::isnan(v);
    printf("%d of %d values are NaN\n", nans, N);
}
