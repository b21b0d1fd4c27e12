#pragma once

#include <optional>

#include "cuda/buffer.h"
#include "raycast/bvh/gpu/build.h"
#include "raycast/bvh/tree.h"

namespace nancast {

/// A tree in GPU memory.
struct GpuTree {
    cuda::Buffer nodes;
    cuda::Buffer triangles;
    U32 triangle_count = 0;
    double build_milliseconds = 0;  ///< Of the GPU's own work.

    TreeView view() const {
        return {nodes.as<Node>(), triangles.as<LeafTriangle>(), triangle_count};
    }
    size_t bytes() const { return nodes.size() + triangles.size(); }
};

GpuTree upload_tree(const Tree& tree);

/// None for a mesh with nothing to draw, or whose tree would pass `max_tree_depth`; the host's
/// builder takes those.
std::optional<GpuTree> build_gpu_tree(const gpu_build::Input& input);

}  // namespace nancast
