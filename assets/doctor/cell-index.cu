// A point's number in a grid: Z-order inside a raster of cells, or plain raster.
struct Grid {
    int3 cells;
    int cell_bits;  // A cell is 2^cell_bits points wide.
};

__device__ unsigned spread(unsigned bits) {
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    return (bits | bits << 2) & 0x09249249;
}

__device__ unsigned index_of(int x, int y, int z, Grid grid, bool z_order) {
    const int bits = grid.cell_bits;
    if (!z_order) return (z * (grid.cells.y << bits) + y) * (grid.cells.x << bits) + x;
    const int mask = (1 << bits) - 1;
    const unsigned cell = ((z >> bits) * grid.cells.y + (y >> bits)) * grid.cells.x + (x >> bits);
    return cell << 3 * bits | spread(z & mask) << 2 | spread(y & mask) << 1 | spread(x & mask);
}

__device__ unsigned index_of(int3 point, Grid grid, bool z_order) {
    return index_of(point.x, point.y, point.z, grid, z_order);
}

extern "C" __global__ void check(unsigned* out, Grid grid, int3 point, bool yes, bool no) {
    out[0] = index_of(point, grid, yes);
    out[1] = index_of(point, grid, true);
    out[2] = index_of(point.x, point.y, point.z, grid, yes);
    out[3] = index_of(point.x, point.y, point.z, grid, true);
    out[4] = index_of(point, grid, no);
    out[5] = index_of(point, grid, false);
    out[6] = index_of(point.x, point.y, point.z, grid, no);
    out[7] = index_of(point.x, point.y, point.z, grid, false);
}
