// The debugger, applied to a job's frame. Any device will do: what it can't run, the emulator does.
#pragma once

#include "diagnose/explain.h"
#include "raycast/subject.h"

namespace nancast {

struct WatchedFrame : Diagnosis {
    /// From the untouched build, with `hidden` and `uninitialised` flagged and counted.
    Frame frame;
    /// For each pixel, 1 + the index of its first finding, or 0. Empty if nothing was watched.
    Image<uint16_t> origins;
    std::vector<float> errors;  ///< As a Survey's.
};

/// Compiles ahead all that `render_checked` needs.
void prepare_watch(Device& device, const Job& job, const WatchOptions& options = {});

/// Compiles ahead what `watch_frame` and `explain_frame` need.
void prepare_passes(Device& device, const Job& job, const WatchOptions& options = {});

/// Watches any kernel, the built-in one too. Fails as `Device::render` does.
WatchedFrame watch_frame(Device& device, const Job& asked, const WatchOptions& options = {});

/// Gives each pixel that has a finding that finding's colour.
void paint_origins(WatchedFrame& watched);

/// A float has about this many decimal digits, and the `error` view shows how many of them are
/// lost.
constexpr int float_digits = 7;
Vec3 digits_lost_color(double digits);

/// Gives each pixel the colour of the digits that it lost; black for a miss that lost none.
void paint_errors(WatchedFrame& watched);

/// The frame to show for a job: watched if it has user code or shows `origin`, and with the
/// `origin`, `error` or `problems` view painted. Show `origin` without the highlight, which would
/// cover it.
WatchedFrame render_checked(Device& device, const Job& job, const WatchOptions& options = {});

/// The job as a subject whose pixels are shaded, whatever the job shows.
FrameSubject shaded_subject(Device& device, Job job);

Explanation explain_frame(Device& device, const Job& job, const WatchOptions& options = {});
Explanation explain_pixel(Device& device, const Job& job, PixelPosition pixel);
Divergence find_divergence(Device& device, const Job& job, PixelPosition pixel,
                           const Variant& other);

/// The bit of `flag` that a finding's pixels have, or 0.
U32 flag_of(Symptom symptom);

inline PixelPosition position_of(Point pixel) {
    return {pixel.x, pixel.y};
}

/// The bits of `flag` that only a finding's cause gives.
U32 flags_of(const std::vector<Finding>& findings);

/// The bits of `flag` that an explanation has. A kernel that stopped can't be said to be free of
/// anything.
inline U32 flags_of(const Explanation& explanation) {
    return explanation.has_stopped ? ~0U
                                   : flags_of(explanation.counts) | flags_of(explanation.findings);
}

}  // namespace nancast
