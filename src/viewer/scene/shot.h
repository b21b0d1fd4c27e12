#pragma once

#include <algorithm>
#include <memory>

#include "base/same_float.h"
#include "raycast/code/kernel_code.h"
#include "raycast/device.h"

namespace nancast::viewer {

/// Whether each pixel has the same ray in both.
inline bool same_rays(const Job& a, const Job& b) {
    return a.size == b.size && a.rays == b.rays && a.camera.eye == b.camera.eye &&
           a.camera.target == b.camera.target && a.camera.up == b.camera.up &&
           a.camera.fov == b.camera.fov;
}

/// Whether the two differ in nothing but their variant, their view and their samples.
inline bool same_scene(const Job& a, const Job& b) {
    return a.model == b.model && a.kernel == b.kernel && a.ao == b.ao && same_rays(a, b) &&
           std::ranges::equal(a.params, b.params, same_bits);
}

/// The files of a request as they were read once, ready to run under one variant.
struct Setup {
    Request request;
    Job job;
    Device* device = nullptr;
    std::shared_ptr<const KernelCode> compiled;  ///< Null without user code.
};

/// One picture to take: a setup's job, with the camera and settings of some moment.
struct Shot {
    std::shared_ptr<const Setup> setup;
    Job job;

    explicit operator bool() const { return setup != nullptr; }
    /// Whether the two differ in nothing but their samples.
    bool has_same_view(const Shot& other) const {
        return setup == other.setup && job.show == other.job.show && same_scene(job, other.job);
    }
    bool operator==(const Shot& other) const {
        return has_same_view(other) && job.samples == other.job.samples;
    }

    /// The variant that really runs: the cpu device never contracts.
    Variant variant() const {
        return setup->device->kind() == DeviceKind::cpu ? host_variant(job.variant) : job.variant;
    }
};

}  // namespace nancast::viewer
