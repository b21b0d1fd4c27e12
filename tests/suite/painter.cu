// Paints 16 x 8 pixels twice. The last red is the number in level.txt, and the argument names a
// fault.
#include <unistd.h>

#include <cstdio>
#include <cstring>

__global__ void paint(float3* color, float* depth, float red, float bad_columns) {
    const int x = blockIdx.x * 8 + threadIdx.x, y = threadIdx.y;
    color[y * 16 + x] = {red, sqrtf(x - bad_columns) / 4, y / 8.0f};
    depth[y * 16 + x] = x / 16.0f;
}

__global__ void root(float* out) {
    out[threadIdx.x] = sqrtf(threadIdx.x - 1.0f);
}

__global__ void reverse(float* out) {
    __shared__ float row[64];
    row[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = row[63 - threadIdx.x];
    row[threadIdx.x] = 0;
}

int main(int argc, char** argv) {
    const auto has = [&](const char* fault) { return argc > 1 && !std::strcmp(argv[1], fault); };
    float red = 0;
    std::FILE* file = std::fopen("level.txt", "r");
    if (!file || std::fscanf(file, "%f", &red) != 1) return std::fputs("no level\n", stderr), 1;
    std::printf("painting\n");
    std::fprintf(stderr, "grumbling\n");

    float3* color;
    float *depth, *other;
    cudaMalloc(&color, 128 * sizeof(float3));
    cudaMalloc(&depth, 128 * sizeof(float));
    cudaMalloc(&other, 64 * sizeof(float));
    for (int frame = 0; frame < 2; ++frame)
        paint<<<2, dim3(8, 8)>>>(color, depth, frame * red, has("nan") ? 1 : 0);
    if (has("nan-elsewhere")) root<<<1, 4>>>(other);
    if (has("race")) reverse<<<1, 64>>>(other);
    cudaDeviceSynchronize();
    if (has("interrupt")) std::fclose(std::fopen("waiting", "w")), sleep(300);
    return has("fail") ? 7 : 0;
}
