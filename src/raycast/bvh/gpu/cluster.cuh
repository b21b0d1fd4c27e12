// A node of the binary tree that the GPU builds first.
#pragma once

#include "raycast/kernel/tree.h"

namespace nancast::gpu_build {

constexpr U32 no_cluster = 0xffffffffU;

/// The cost of testing a triangle, where visiting a node costs 1.
constexpr float triangle_cost = 0.4F;

/// The triangles come first, in Morton order, and their parents after them.
struct alignas(16) Cluster {
    Box box;
    U32 left, right;  ///< A triangle has its face's number in `left`.
    U32 count;        ///< Of triangles.

    /// `costs[i]` is the least surface-area cost of this subtree, if it may take up i + 1 of a wide
    /// node's children. After Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs
    /// Through Compressed Wide BVHs" (2017).
    float costs[node_width - 1];

    /// In units of the scene's size, and capped, so that no sum of costs overflows.
    __device__ float area(float scale) const {
        const Vec3 sides = box.extent() * scale;
        return fminf(Box{{0, 0, 0}, sides}.half_area(), 1e20F);
    }

    __device__ float leaf_cost(float scale) const {
        return scalar::mul_rn(area(scale), triangle_cost * float(count));
    }
};

struct Share {
    float cost;
    int left_slots;
};

/// The cheapest way for two siblings to share `slots` children.
inline __device__ Share best_share(const Cluster& left, const Cluster& right, int slots) {
    Share best{left.costs[0] + right.costs[slots - 2], 1};
    for (int taken = 2; taken < slots; ++taken) {
        const float cost = left.costs[taken - 1] + right.costs[slots - taken - 1];
        if (cost < best.cost) best = {cost, taken};
    }
    return best;
}

inline __device__ Cluster cluster_of(const Triangle& triangle, float scale) {
    Cluster cluster{padded_box(triangle), U32(triangle.id), no_cluster, 1, {}};
    for (float& cost : cluster.costs) cost = cluster.leaf_cost(scale);
    return cluster;
}

inline __device__ Cluster parent_of(const Cluster& left, U32 left_number, const Cluster& right,
                                    U32 right_number, float scale) {
    Cluster parent{left.box, left_number, right_number, left.count + right.count, {}};
    parent.box.grow(right.box);
    parent.costs[0] = parent.area(scale) + best_share(left, right, node_width).cost;
    if (parent.count <= max_leaf_size)
        parent.costs[0] = fminf(parent.costs[0], parent.leaf_cost(scale));
    for (int slots = 2; slots < node_width; ++slots) {
        parent.costs[slots - 1] =
            fminf(parent.costs[slots - 2], best_share(left, right, slots).cost);
    }
    return parent;
}

}  // namespace nancast::gpu_build
