// One frame under many variants.
#pragma once

#include "diagnose/compare.h"
#include "raycast/device.h"
#include "raycast/picture.h"

namespace nancast {

/// The presets that the device can run, after the job's own variant if that is none of them.
std::vector<NamedVariant> usual_variants(const Device& device, const Job& job);

struct CompareOptions {
    /// Of the pictures for a contact sheet; without it, there are none.
    std::optional<Look> look{};
    bool find_unwritten = false;  ///< Adds the count of `uninitialised` pixels to the baseline.
    std::stop_token abandon{};    ///< Once this is set, the work ends early, with an Error.
    RowListener on_row{};
};

/// The job's own variant is the baseline. The defects are holes and wrong triangles.
Comparison compare_frames(Device& device, const Job& job, const std::vector<NamedVariant>& variants,
                          const CompareOptions& options = {});

}  // namespace nancast
