#pragma once

#include <string_view>

namespace nancast {

/// The part of a reproducer's host code that is always the same. It leaves its namespace open.
constexpr std::string_view reproducer_host_code = R"(
// ---- Code that runs one pixel ----

extern "C" __global__ void nancast_frame(nancast::FrameData, nancast::FrameSettings);

namespace nancast::reproducer {

template <class T>
T* allocate(size_t count) {
    void* memory = nullptr;
    if (const cudaError_t error = cudaMallocManaged(&memory, sizeof(T) * (count + 1))) {
        std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
        std::exit(3);
    }
    return static_cast<T*>(memory);
}

// Triangles keep their numbers, so the arrays that these index have gaps.
FrameData data;
FrameSettings settings;
Node* const nodes = allocate<Node>(NANCAST_NODE_COUNT);
LeafTriangle* const leaves = allocate<LeafTriangle>(NANCAST_TRIANGLE_COUNT);
Vec3* const ray = allocate<Vec3>(2);
Vec3* base_colors;

template <class T>
void set(AttributeView<T>& attribute, int id, std::initializer_list<T> values) {
    if (attribute.values == nullptr) {
        attribute = {allocate<T>(3 * NANCAST_TRIANGLE_COUNT), allocate<Corners>(NANCAST_LAST_TRIANGLE)};
    }
    const U32 first = 3 * (data.tree.triangle_count - 1);
    for (U32 i = 0; i < 3; ++i) {
        const_cast<U32&>(attribute.corners[id].index[i]) = values.size() == 0 ? no_index : first + i;
        if (values.size() != 0) const_cast<T&>(attribute.values[first + i]) = values.begin()[i];
    }
}

void add_triangle(int id, Vec3 v0, Vec3 v1, Vec3 v2) {
    leaves[data.tree.triangle_count++] = LeafTriangle::of({v0, v1, v2, id});
    AttributeView<Vec3> positions{data.mesh.positions, data.mesh.faces};
    set(positions, id, {v0, v1, v2});
    data.mesh.positions = positions.values;
    data.mesh.faces = positions.corners;
}

void set_base_color(int id, Vec3 color) {
    if (base_colors == nullptr) base_colors = allocate<Vec3>(NANCAST_LAST_TRIANGLE);
    base_colors[id] = color;
    data.mesh.face_colors = base_colors;
}

void print(const char* name, float value) {
    std::printf("%-8s %.9g 0x%08x\n", name, value, scalar::bits_of(value));
}

int run(PixelPosition pixel) {
    data.tree.nodes = nodes;
    data.tree.triangles = leaves;
    data.rays = &ray->x - 6 * (size_t(pixel.y) * settings.width + pixel.x);
    data.region = {pixel.x, pixel.y, 1, 1};
    data.pixels = allocate<Pixel>(1);
    data.hits = allocate<PixelHit>(1);
#ifdef NANCAST_PARAMS_CONSTANT
    cudaMemcpyToSymbol(nancast_settings, &settings, sizeof settings);
#endif
    nancast_frame<<<1, block_size>>>(data, settings);
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess) error = cudaDeviceSynchronize();
    if (error != cudaSuccess) {
        std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
        return 3;
    }
    std::printf("%-8s %d\n", "triangle", data.hits->triangle);
    print("t", data.hits->t);
    print("red", data.pixels->color.x);
    print("green", data.pixels->color.y);
    print("blue", data.pixels->color.z);
    return 0;
}

)";

}  // namespace nancast
