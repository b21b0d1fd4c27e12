#include "raycast/model.h"

#include "base/activity.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "raycast/scene/camera.h"

namespace nancast {

Model::Model(Mesh mesh)
    : mesh_(std::move(mesh)),
      bounds_(framing_bounds(mesh_)),
      undrawable_faces_(non_finite_faces(mesh_)) {}

std::vector<std::string> Model::warnings() const {
    std::vector<std::string> warnings = mesh_.warnings;
    if (!undrawable_faces_.empty()) {
        const std::string place = mesh_.describe(
            place_of_cause(mesh_, undrawable_faces_[0], ProblemKind::non_finite_vertex));
        warnings.push_back(
            fmt::format("{}: left out {} with a non-finite vertex{}; `nancast info` has the list",
                        mesh_.name, counted(undrawable_faces_.size(), "face"),
                        place.empty() ? "" : fmt::format(" (the first at {})", place)));
    }
    return warnings;
}

const Tree& Model::host_tree() const {
    std::call_once(tree_built_, [&] {
        const Activity activity("building the tree");
        tree_ = build_tree(mesh_);
    });
    return tree_;
}

const Inspection& Model::inspection() const {
    std::call_once(inspected_, [&] { inspection_ = inspect(mesh_); });
    return inspection_;
}

MeshView Model::host_view() const {
    return mesh_view(mesh_, [](const auto& values) { return values.data(); });
}

}  // namespace nancast
