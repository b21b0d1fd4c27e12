// Its argument chooses a kernel that depends on one compiler switch, or on none.
#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <ctime>

constexpr int count = 64;

struct Cell {
    float* owner;
    float value;
    unsigned id;
};

__global__ void leg(const float* a, const float* b, float* out) {
    const int i = threadIdx.x;
    out[i] = sqrtf(a[i] * a[i] - b[i] * b[i]);
}

__global__ void shrink(float* values, float factor) {
    values[threadIdx.x] *= factor;
}

__global__ void third(Cell* cells, float* values) {
    const int i = threadIdx.x;
    cells[i] = {values + i, values[i] / 3 + values[i] * 1.7f, 2654435761u * i};
}

__global__ void check() {
    float a[10];
    for (int i = 0; i < 10; ++i) assert(!isnan(a[i] * 10));
}

int main(int, char** words) {
    const auto is = [&](const char* mode) { return std::strcmp(words[1], mode) == 0; };
    float values[count], *in, *out;
    for (int i = 0; i < count; ++i) values[i] = 1.1f + 0.37f * i;
    if (is("clock")) values[0] = exp2f(std::time(nullptr) % 60) * 1.1f;
    cudaMalloc(&in, sizeof values);
    cudaMalloc(&out, count * sizeof(Cell));
    cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);

    if (is("leg") || is("clock")) leg<<<1, count>>>(in, in, out);
    if (is("clock")) shrink<<<1, count>>>(in, 0.5f);
    // Only the last few of these launches give denormals.
    for (int i = 0; i < 70 && is("shrink"); ++i) shrink<<<1, count>>>(in, 0.25f);
    if (is("third")) third<<<1, count>>>(reinterpret_cast<Cell*>(out), in);
    if (is("check")) check<<<1, 1>>>();
    if (cudaMemcpy(values, in, sizeof values, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
    std::printf("the first is %s\n", values[0] == 0 ? "zero" : "positive");
}
