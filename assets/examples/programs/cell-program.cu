// Numbers a cell of a particle grid, in Z-order and in raster order.
#include <cstdio>
#include <initializer_list>

struct Grid {
    int3 cells;  // Along each axis; a power of two, and at most 1024.
    bool z_order;
};

// Puts two zero bits after each of the low ten bits.
__device__ unsigned spread_bits(unsigned n) {
    n = (n | n << 16) & 0x030000ff;
    n = (n | n << 8) & 0x0300f00f;
    n = (n | n << 4) & 0x030c30c3;
    return (n | n << 2) & 0x09249249;
}

__global__ void number_cell(Grid grid, int3 cell, unsigned* index) {
    // The grid repeats, so a cell outside it wraps round.
    const unsigned x = cell.x & (grid.cells.x - 1);
    const unsigned y = cell.y & (grid.cells.y - 1);
    const unsigned z = cell.z & (grid.cells.z - 1);
    if (grid.z_order) {
        *index = spread_bits(x) | spread_bits(y) << 1 | spread_bits(z) << 2;
    } else {
        *index = (z * grid.cells.y + y) * grid.cells.x + x;
    }
}

int main() {
    const int3 cell{5, -3, 18};
    unsigned* device_index;
    cudaMalloc(&device_index, sizeof(unsigned));
    for (const bool z_order : {true, false}) {
        number_cell<<<1, 1>>>({{16, 16, 16}, z_order}, cell, device_index);
        unsigned index;
        const cudaError_t error =
            cudaMemcpy(&index, device_index, sizeof index, cudaMemcpyDeviceToHost);
        if (error != cudaSuccess) {
            std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
            return 1;
        }
        std::printf("%s: %u\n", z_order ? "Z-order" : "raster order", index);
    }
    cudaFree(device_index);
}
