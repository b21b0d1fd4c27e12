// One thread of a late block takes a negative root, behind a virtual call, two pointers and a
// constant.
#include <vector>

#include "shapes.h"

struct Samples {
    int count;
    const float* x;
};

static __constant__ float stretch[2];

__device__ float Dome::height(float x) const {
    return sqrtf(square(radius) - square(x));
}

__global__ void make(Shape** shape) {
    *shape = new Dome(2);
}

namespace survey {

template <class Real, int axis>
__global__ void measure(Shape** shape, const Samples* samples, Real* heights, const char* name) {
    const int i = (gridDim.x - 1 - blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < samples->count && (name == nullptr || title()[0] == *name))
        heights[i] = (*shape)->height(samples->x[i] * stretch[axis]);
}

}  // namespace survey

void host_only(std::vector<float>& x) {
    for (size_t i = 0; i < x.size(); ++i) x[i] = i == 1234 ? 5 : cube(1e-4f * i);
}

int main() {
    std::vector<float> x(4096);
    host_only(x);
    const float factors[] = {9, 0.5f};
    cudaMemcpyToSymbol(stretch, factors, sizeof factors);
    Shape** shape;
    Samples* samples;
    float *device_x, *heights;
    cudaMalloc(&shape, sizeof *shape);
    cudaMalloc(&device_x, 4 * x.size());
    cudaMalloc(&heights, 4 * x.size());
    cudaMallocManaged(&samples, sizeof *samples);
    cudaMemcpy(device_x, x.data(), 4 * x.size(), cudaMemcpyHostToDevice);
    *samples = {int(x.size()), device_x};
    make<<<1, 1>>>(shape);
    survey::measure<float, 1><<<128, 32>>>(shape, samples, heights, nullptr);
    return cudaMemcpy(x.data(), heights, 4 * x.size(), cudaMemcpyDeviceToHost);
}
