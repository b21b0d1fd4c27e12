// From the binary tree to the wide one, top-down, a launch for each level.
#pragma once

#include "raycast/bvh/gpu/cluster.cuh"
#include "raycast/kernel/frame.h"

namespace nancast::gpu_build {

/// What a wide node is to be made from.
struct alignas(8) NodePlan {
    U32 cluster;
    U32 first_triangle;
};

struct CollapseData {
    MeshView mesh;
    const Cluster* clusters;
    NodePlan* plans;
    U32* level_sizes;  ///< One more than `max_tree_depth`; the last must stay 0.
    Node* nodes;
    U32 node_capacity;
    LeafTriangle* triangles;
    float scale;
};

/// Finds the clusters that become a node's children, by retracing the choices behind their costs.
inline __device__ int choose_children(const Cluster* clusters, U32 root,
                                      U32 (&children)[node_width]) {
    int slots[node_width] = {node_width};
    children[0] = root;
    int count = 1;
    for (int i = 0; i < count;) {
        const Cluster& cluster = clusters[children[i]];
        if (cluster.count == 1 || slots[i] == 1) {
            ++i;
            continue;
        }
        const Share share = best_share(clusters[cluster.left], clusters[cluster.right], slots[i]);
        if (count > 1 && cluster.costs[0] < share.cost) {
            ++i;
            continue;
        }
        children[count] = cluster.right;
        slots[count++] = slots[i] - share.left_slots;
        children[i] = cluster.left;
        slots[i] = share.left_slots;
    }
    return count;
}

inline __device__ void write_leaf(const CollapseData& data, U32 root, U32 place) {
    U32 pending[max_leaf_size] = {root};
    for (int size = 1; size > 0;) {
        const Cluster& cluster = data.clusters[pending[--size]];
        if (cluster.count == 1) {
            data.triangles[place++] = LeafTriangle::of(data.mesh.triangle(int(cluster.left)));
        } else {
            pending[size++] = cluster.right;
            pending[size++] = cluster.left;
        }
    }
}

/// A thread for each child of each of the level's nodes.
__global__ void write_level(CollapseData data, int level) {
    U32 begin = 0;
    for (int above = 0; above < level; ++above) begin += data.level_sizes[above];
    const U32 end = begin + data.level_sizes[level];
    if (end > data.node_capacity) return;

    const U32 thread = blockIdx.x * blockDim.x + threadIdx.x;
    const int slot = thread % node_width;
    for (U32 number = begin + thread / node_width; number < end;
         number += gridDim.x * blockDim.x / node_width) {
        const NodePlan plan = data.plans[number];
        U32 children[node_width];
        if (slot >= choose_children(data.clusters, plan.cluster, children)) {
            data.nodes[number].set_child(slot, Box::empty(), link::unused);
            continue;
        }
        U32 first = plan.first_triangle;
        for (int before = 0; before < slot; ++before)
            first += data.clusters[children[before]].count;
        const Cluster child = data.clusters[children[slot]];
        if (child.count <= max_leaf_size &&
            child.leaf_cost(data.scale) <= 1.001F * child.costs[0]) {
            data.nodes[number].set_child(slot, child.box, link::to_leaf(first, child.count));
            write_leaf(data, children[slot], first);
        } else {
            const U32 inner = end + atomicAdd(data.level_sizes + level + 1, 1);
            data.nodes[number].set_child(slot, child.box, inner);
            if (inner < data.node_capacity) data.plans[inner] = {children[slot], first};
        }
    }
}

}  // namespace nancast::gpu_build
