// The launches of a build. Kept free of host headers, which nvcc is slow to read.
#pragma once

#include <cstddef>

#include "raycast/kernel/frame.h"

namespace nancast::gpu_build {

struct Input {
    MeshView mesh;  ///< In GPU memory.
    U32 face_count;
    U32 drawable_count;  ///< At least 1.
    Box bounds;          ///< Need not hold every vertex.
};

struct Output {
    Node* nodes;
    U32 node_capacity;
    LeafTriangle* triangles;
    U32* level_sizes;  ///< `max_tree_depth` + 1 counts of nodes.
};

size_t scratch_bytes(const Input& input, U32 node_capacity);

/// Starts the build. It has succeeded if the last level is empty and the nodes all had room.
void launch(const Input& input, const Output& output, void* scratch);

}  // namespace nancast::gpu_build
