// Built with shapes.cu under -rdc, and with a default stream for each thread.
#include "checks.h"
#include "shapes.h"

__global__ void create(Shape** shapes) {
    shapes[threadIdx.x] = make_shape(threadIdx.x);
}

__global__ void measure_and_delete(Shape** shapes, int* areas) {
    areas[threadIdx.x] = shapes[threadIdx.x]->area();
    delete shapes[threadIdx.x];
}

__global__ void try_malloc(size_t size, int* succeeded) {
    void* memory = malloc(size);
    *succeeded = memory != nullptr;
    free(memory);
}

void virtual_calls() {
    int value = 10;
    OK(cudaMemcpyToSymbol(scale, &value, 4));
    Shape** shapes = on_device(std::vector<Shape*>(4));
    int* areas = on_device(std::vector<int>(4));
    create<<<1, 4>>>(shapes);
    measure_and_delete<<<1, 4>>>(shapes, areas);
    OK(cudaStreamSynchronize(nullptr));
    CHECK(on_host(areas, 4) == std::vector{0, 5, 40, 45});
    OK(cudaMemcpyFromSymbol(&value, shapes_deleted, 4));
    EQUAL(value, 4);
}

void heap_limit() {
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
    int* succeeded = on_device(std::vector<int>(2));
    try_malloc<<<1, 1>>>(16 << 20, succeeded);
    try_malloc<<<1, 1>>>(128 << 20, succeeded + 1);
    CHECK(on_host(succeeded, 2) == std::vector{1, 0});
    FAILS(cudaErrorInvalidValue, cudaDeviceSetLimit(cudaLimitMallocHeapSize, 128 << 20));
}

int main(int argc, char** argv) {
    return run_case(argc, argv, {CASE(virtual_calls), CASE(heap_limit)});
}
