#pragma once

#include "bvh/tree.h"
#include "cuda/buffer.h"

namespace nancast {

/// A tree in GPU memory.
struct GpuTree {
    cuda::Buffer nodes;
    cuda::Buffer triangles;
    U32 triangle_count = 0;

    TreeView view() const {
        return {nodes.as<Node>(), triangles.as<LeafTriangle>(), triangle_count};
    }
    size_t bytes() const { return nodes.size() + triangles.size(); }
};

inline GpuTree upload_tree(const Tree& tree) {
    return {cuda::Buffer(tree.nodes), cuda::Buffer(tree.triangles), tree.view().triangle_count};
}

}  // namespace nancast
