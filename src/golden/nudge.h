#pragma once

#include <optional>

#include "raycast/job.h"

namespace nancast {

/// The job with each ray moved by dx and dy, which are fractions of a pixel. Returns nothing for a
/// list of rays, which has no neighbouring pixels to move toward.
std::optional<Job> nudged_job(Job job, double dx, double dy);

}  // namespace nancast
