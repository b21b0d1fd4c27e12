#pragma once

#include <mutex>
#include <optional>

#include "raycast/bvh/gpu_tree.h"
#include "raycast/device.h"

namespace nancast::gpu {

/// A model's mesh and trees in GPU memory. Safe from any thread.
class ResidentModel {
public:
    explicit ResidentModel(const std::shared_ptr<const Model>& model);

    bool is_of(const std::shared_ptr<const Model>& model) const { return model_.lock() == model; }
    bool is_orphan() const { return model_.expired(); }
    const MeshView& mesh() const { return mesh_; }

    /// The tree that the GPU builds; or the host's, where a job's picture depends on the tree and
    /// must be the same on every device.
    TreeView tree_for(const Job& job);

    TreeCost rebuild_tree(const Job& job);

private:
    GpuTree build_own_tree(const Model& model) const;

    std::weak_ptr<const Model> model_;
    std::vector<cuda::Buffer> arrays_;
    MeshView mesh_;
    std::mutex mutex_;
    std::optional<GpuTree> own_tree_, host_tree_;
};

}  // namespace nancast::gpu
