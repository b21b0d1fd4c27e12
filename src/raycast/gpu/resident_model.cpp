#if NANCAST_CUDA
#include "raycast/gpu/resident_model.h"

#include "base/stopwatch.h"
#include "raycast/code/kernel_code.h"

namespace nancast::gpu {

ResidentModel::ResidentModel(const std::shared_ptr<const Model>& model) : model_(model) {
    mesh_ = mesh_view(model->mesh(), [&]<class T>(const std::vector<T>& values) {
        return arrays_.emplace_back(values).template as<const T>();
    });
}

GpuTree ResidentModel::build_own_tree(const Model& model) const {
    const auto faces = static_cast<U32>(model.mesh().faces.size());
    const auto drawable = faces - static_cast<U32>(model.undrawable_faces().size());
    if (std::optional<GpuTree> built = build_gpu_tree({mesh_, faces, drawable, model.bounds()}))
        return std::move(*built);
    const Stopwatch stopwatch;
    GpuTree tree = upload_tree(build_tree(model.mesh()));
    tree.build_milliseconds = stopwatch.milliseconds();
    return tree;
}

TreeView ResidentModel::tree_for(const Job& job) {
    const bool depends_on_tree =
        job.show == Show::cost || job.variant.triangle != TriangleTest::watertight ||
        (job.kernel && compile_kernel(job, Entry::plain, Stage::ptx)->user_intersect);
    const std::lock_guard lock(mutex_);
    if (depends_on_tree) {
        if (!host_tree_) host_tree_ = upload_tree(job.model->host_tree());
        return host_tree_->view();
    }
    if (!own_tree_) own_tree_ = build_own_tree(*job.model);
    return own_tree_->view();
}

TreeCost ResidentModel::rebuild_tree(const Job& job) {
    const std::lock_guard lock(mutex_);
    own_tree_ = build_own_tree(*job.model);
    return {own_tree_->build_milliseconds, own_tree_->bytes()};
}

}  // namespace nancast::gpu
#endif
