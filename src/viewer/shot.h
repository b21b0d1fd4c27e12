#pragma once

#include <memory>

#include "raycast/code/kernel_code.h"
#include "raycast/device.h"

namespace nancast::viewer {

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
    bool operator==(const Shot& other) const;

    /// The variant that really runs: the cpu device never contracts.
    Variant variant() const;
};

/// Whether each pixel has the same ray in both.
bool same_rays(const Job& a, const Job& b);

/// Whether the two differ in nothing but their variant and their view.
bool same_scene(const Job& a, const Job& b);

}  // namespace nancast::viewer
