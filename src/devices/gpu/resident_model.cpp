#if NANCAST_CUDA
#include "devices/gpu/resident_model.h"

#include "base/stopwatch.h"

namespace nancast::gpu {

ResidentModel::ResidentModel(const std::shared_ptr<const Model>& model) : model_(model) {
    mesh_ = mesh_view(model->mesh(), [&]<class T>(const std::vector<T>& values) {
        return arrays_.emplace_back(values).template as<const T>();
    });
}

TreeView ResidentModel::tree_for(const Job& job) {
    const std::lock_guard lock(mutex_);
    if (!host_tree_) host_tree_ = upload_tree(job.model->host_tree());
    return host_tree_->view();
}

TreeCost ResidentModel::rebuild_tree(const Job& job) {
    const std::lock_guard lock(mutex_);
    const Stopwatch stopwatch;
    host_tree_ = upload_tree(build_tree(job.model->mesh()));
    return {stopwatch.milliseconds(), host_tree_->bytes()};
}

}  // namespace nancast::gpu
#endif
