#pragma once

#include <vector>

#include "raycast/kernel/tree.h"
#include "raycast/scene/mesh.h"

namespace nancast {

/// A tree in host memory.
struct Tree {
    std::vector<Node> nodes;
    std::vector<LeafTriangle> triangles;

    TreeView view() const {
        return {nodes.data(), triangles.data(), static_cast<U32>(triangles.size())};
    }
};

/// A binned SAH build on all cores. The same mesh always gives the same tree.
Tree build_tree(const Mesh& mesh);

}  // namespace nancast
