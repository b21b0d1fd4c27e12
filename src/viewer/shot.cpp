#include "viewer/shot.h"

#include <algorithm>

#include "base/same_float.h"

namespace nancast::viewer {

bool same_rays(const Job& a, const Job& b) {
    return a.size == b.size && a.rays == b.rays && a.camera.eye == b.camera.eye &&
           a.camera.target == b.camera.target && a.camera.up == b.camera.up &&
           a.camera.fov == b.camera.fov;
}

bool same_scene(const Job& a, const Job& b) {
    return a.model == b.model && a.kernel == b.kernel && a.ao == b.ao && same_rays(a, b) &&
           std::ranges::equal(a.params, b.params, same_bits);
}

bool Shot::operator==(const Shot& other) const {
    return setup == other.setup && job.show == other.job.show && same_scene(job, other.job);
}

Variant Shot::variant() const {
    return setup->device->kind() == DeviceKind::cpu ? host_variant(job.variant) : job.variant;
}

}  // namespace nancast::viewer
