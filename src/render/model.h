#pragma once

#include <mutex>
#include <vector>

#include "bvh/tree.h"
#include "kernel/frame.h"
#include "scene/mesh.h"

namespace nancast {

/// A mesh, and what is worked out from it once. Safe to share between threads.
class Model {
public:
    explicit Model(Mesh mesh);

    const Mesh& mesh() const { return mesh_; }

    /// Of the drawable faces, stray vertices aside. Never empty.
    const Box& bounds() const { return bounds_; }

    /// Built on first use.
    const Tree& host_tree() const;

    MeshView host_view() const;

private:
    Mesh mesh_;
    Box bounds_;
    mutable std::once_flag tree_built_;
    mutable Tree tree_;
};

}  // namespace nancast
