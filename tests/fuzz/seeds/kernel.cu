// The source of the two PTX seeds, whose .file lines then had their folders taken off:
//   nvcc -ptx -arch=sm_90 -lineinfo kernel.cu -o optimised.ptx
//   nvcc -ptx -arch=sm_90 -G kernel.cu -o debug.ptx
struct Pair {
    float v[2];
    int n;
};
__constant__ float table[2] = {1.5F, 2};
__device__ const float* pointer = table;

__device__ __forceinline__ float product(const Pair& p) {
    return p.v[0] * p.v[1] - table[p.n & 1];
}

__device__ __noinline__ float twice(float x) {
    return 2 * x;
}

extern "C" __global__ void kernel(float2* out, int n) {
    __shared__ float common[4];
    Pair local[2];
    for (int i = 0; i < n; ++i) local[i & 1].v[i / 2] = common[i];
    out[threadIdx.x] = {product(local[n]), twice(*pointer)};
}
