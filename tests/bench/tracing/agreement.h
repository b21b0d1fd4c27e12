// Whether two tracers gave the same answers, ray by ray.
#pragma once

#include "raycast/device.h"

namespace nancast::bench {

/// Each primary ray is counted once in the first four members.
struct Agreement {
    size_t same = 0;     ///< Both miss, or hit the same triangle at its true distance.
    size_t tied = 0;     ///< Another triangle at the same distance: a shared edge, or an overlap.
    size_t grazing = 0;  ///< The ray passes within rounding of the nearer triangle's edge.
    size_t wrong = 0;    ///< Rounding is no excuse.

    size_t ao_rays = 0;       ///< From the pixels where both hit the same triangle.
    size_t ao_differing = 0;  ///< The sum of the differences between those pixels' counts.

    /// An ao ray starts from the tracer's own distance, so a few of them fall either way.
    bool holds() const { return wrong == 0 && ao_differing * 10'000 <= ao_rays; }
};

Agreement compare_answers(const Job& job, const Visibility& first, const Visibility& second);

struct AnswerSummary {
    size_t hits = 0;
    double mean_distance = 0;
    double mean_occluded = 0;  ///< For each hit.
};

AnswerSummary summarize(const Visibility& answers);

}  // namespace nancast::bench
