// Runs the watch passes over a frame, and turns what they recorded into findings.
#pragma once

#include "diagnose/replay/replays.h"
#include "diagnose/survey/partition.h"
#include "diagnose/watch.h"

namespace nancast {

struct Survey : Diagnosis {
    struct Stretch {
        PixelRange pixels;
        U32 flags;       ///< `hidden` and `uninitialised`.
        size_t finding;  ///< The first of those that it has.
    };

    std::vector<Stretch> stretches;  ///< Those with a finding.
    uint64_t hidden = 0, uninitialised = 0;
};

/// The frame of the untouched build.
struct Untouched {
    WatchingDevice* gpu;         ///< Where it lies; null in the emulator.
    const Image<Pixel>& pixels;  ///< May be empty with a GPU.
    bool has_inf;
    double milliseconds;  ///< Its kernels, on a GPU.
};

/// Heeds only the pixels in `range`.
Survey survey_frame(Replays& replays, const Untouched& untouched, PixelRange range,
                    const WatchOptions& options);

/// Those that reach the image first, then by size.
bool comes_first(const Finding& a, const Finding& b);

}  // namespace nancast
