// The -G build on the GPU. It is many times slower than the picture's own, and one long launch
// would hold up the viewer, or pass the timeout and so cost the process its GPU.
#pragma once

#include "launch/subject.h"

namespace nancast {

struct PassRecords {
    RecordRuns runs;
    double milliseconds = 0;
};

struct BandedRecords : PassRecords {
    int rows = 0;  ///< How many were run. The others have empty records.
};

struct BandPlan {
    Rect whole;
    double seconds;                 ///< No band is started once these are used up.
    double untouched_milliseconds;  ///< These set the bands' height.
    bool keeps_threads;             ///< One band only, so that each pixel has its usual thread.
};

/// `run` is given a band and its timeout.
BandedRecords run_in_bands(const BandPlan& plan,
                           const std::function<PassRecords(Rect band, double seconds)>& run);

}  // namespace nancast
