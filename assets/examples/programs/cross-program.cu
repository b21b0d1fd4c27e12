// Tests every ray against every face, with one thread for each pair, and keeps the distances.
#include <cmath>
#include <cstdio>
#include <vector>

// A view of a table of floats, as tensor libraries pass them to a kernel.
struct Table {
    float* data;
    int sizes[2];
    int strides[2];

    __device__ float* operator[](int row) const { return data + row * strides[0]; }
};

__device__ void subtract(float out[3], const float a[3], const float b[3]) {
    for (int i = 0; i < 3; ++i) out[i] = a[i] - b[i];
}

__device__ void cross(float out[3], const float a[3], const float b[3]) {
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[1] = a[2] * b[0] - a[0] * b[2];
}

__device__ float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// A ray is an origin and a direction, and a face is three corners. A miss gives -1.
__global__ void intersect(Table rays, Table faces, Table distances) {
    const int ray = blockIdx.x * blockDim.x + threadIdx.x;
    const int face = blockIdx.y * blockDim.y + threadIdx.y;
    if (ray >= rays.sizes[0] || face >= faces.sizes[0]) return;

    const float *origin = rays[ray], *direction = rays[ray] + 3;
    float edge1[3], edge2[3], offset[3], h[3], q[3];
    subtract(edge1, faces[face] + 3, faces[face]);
    subtract(edge2, faces[face] + 6, faces[face]);
    subtract(offset, origin, faces[face]);

    cross(h, direction, edge2);
    const float determinant = dot(edge1, h);
    distances[ray][face] = -1;
    if (fabsf(determinant) < 1e-8f) return;
    const float u = dot(offset, h) / determinant;
    if (u < 0 || u > 1) return;

    cross(q, offset, edge1);
    const float v = dot(direction, q) / determinant;
    if (v < 0 || u + v > 1) return;
    distances[ray][face] = dot(edge2, q) / determinant;
}

Table upload(const std::vector<float>& values, int columns) {
    Table table{nullptr, {int(values.size()) / columns, columns}, {columns, 1}};
    cudaMalloc(&table.data, values.size() * sizeof(float));
    cudaMemcpy(table.data, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
    return table;
}

int main() {
    const int ray_count = 24, face_count = 6;
    std::vector<float> rays, faces, distances(ray_count * face_count);
    for (int i = 0; i < ray_count; ++i) {
        rays.insert(rays.end(), {0.25f * i + 0.1f, 0.3f, 0, 0, 0, 1});
    }
    for (int i = 0; i < face_count; ++i) {
        const float x = i, z = 2 + i;
        faces.insert(faces.end(), {x, 0, z, x + 1, 0, z, x, 1, z});
    }

    const Table result = upload(distances, face_count);
    const dim3 block(16, 4), grid((ray_count + 15) / 16, (face_count + 3) / 4);
    intersect<<<grid, block>>>(upload(rays, 6), upload(faces, 9), result);
    const cudaError_t error = cudaMemcpy(distances.data(), result.data,
                                         distances.size() * sizeof(float), cudaMemcpyDeviceToHost);
    if (error != cudaSuccess) {
        std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
        return 1;
    }

    int hits = 0, nans = 0;
    for (const float distance : distances) {
        hits += distance > 0;
        nans += std::isnan(distance);
    }
    std::printf("%d hits and %d NaNs in %zu pairs\n", hits, nans, distances.size());
}
