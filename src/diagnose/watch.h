// Whole frames, with the origin of every NaN. Safe from several threads, each with its own device.
#pragma once

#include <stop_token>

#include "diagnose/finding.h"
#include "raycast/device.h"

namespace nancast {

struct WatchOptions {
    /// Also looks for unwritten values in the user's code. That takes a -G build and a frame of
    /// it, many times slower than the rest. Without it `flag::uninitialised` is never set.
    bool unwritten = true;

    /// Once this is set, the work ends early, with an Error.
    std::stop_token abandon{};
};

void fail_if_abandoned(const std::stop_token& abandon);

struct Diagnosis {
    /// Those that reach the image first, then by size. They are the `origin` view's legend.
    std::vector<Finding> findings;
    std::vector<std::string> notes;  ///< What the user should hear, a sentence each.

    /// Pixels whose colour under watch is not that of the untouched build; any NaN equals any NaN.
    uint64_t differing = 0;
    double watch_milliseconds = 0;  ///< The watched kernel alone, as `FrameSummary::milliseconds`.
};

struct WatchedFrame : Diagnosis {
    /// From the untouched build, with `hidden` and `uninitialised` flagged and counted.
    Frame frame;

    /// For each pixel, 1 + the index of its first finding, or 0. Empty if nothing was watched.
    Image<uint16_t> origins;
};

/// Compiles ahead all that `render_checked` needs. Safe beside a `render`, as `Device::prepare` is.
void prepare_watch(Device& device, const Job& job, const WatchOptions& options = {});

/// Compiles ahead what `watch_frame` and `explain_frame` add to `Device::prepare`.
void prepare_passes(Device& device, const Job& job, const WatchOptions& options = {});

/// Watches any kernel, the built-in one too. Fails as `Device::render` does.
WatchedFrame watch_frame(Device& device, const Job& job, const WatchOptions& options = {});

/// Gives each pixel that has a finding that finding's colour.
void paint_origins(WatchedFrame& watched);

/// The frame to show for a job: watched if it has user code or shows `origin`, and with the
/// `origin` or `problems` view painted. Show `origin` without the highlight, which would cover it.
WatchedFrame render_checked(Device& device, const Job& job, const WatchOptions& options = {});

/// A line for each finding that has pixels: its colour, its count and its headline.
std::string legend_text(const std::vector<Finding>& findings);

}  // namespace nancast
