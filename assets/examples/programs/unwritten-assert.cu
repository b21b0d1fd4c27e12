// No element of an array is NaN, and yet ten times that element is.
#include <cassert>
#include <cstdio>

__global__ void scale() {
    float a[10];
    for (int i = 0; i < 10; ++i) {
        printf("a[%d] = %f\n", i, a[i]);
        assert(!isnan(a[i]));
        assert(!isnan(a[i] * 10));
    }
}

int main() {
    scale<<<1, 1>>>();
    const cudaError_t error = cudaDeviceSynchronize();
    std::printf("%s\n", cudaGetErrorString(error));
    return error == cudaSuccess ? 0 : 1;
}
