// The -G build on the GPU. It is many times slower than the picture's own, and one long launch
// would hold up the viewer, or pass the timeout and so cost the process its GPU.
#pragma once

#include <stop_token>

#include "raycast/watching_device.h"

namespace nancast {

struct BandedFrame : PatchedFrame {
    int rows = 0;  ///< How many were run. The others have empty records.
};

/// Starts no band once the job's timeout is used up. `untouched_milliseconds` sets their height,
/// and with `keeps_threads` there is only one, so that each pixel has its usual thread.
BandedFrame render_in_bands(WatchingDevice& gpu, const Job& job, const PatchedKernel& kernel,
                            double untouched_milliseconds, bool keeps_threads,
                            const std::stop_token& abandon);

}  // namespace nancast
