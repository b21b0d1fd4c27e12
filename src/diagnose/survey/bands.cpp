#include "diagnose/survey/bands.h"

#include <algorithm>

#include "diagnose/watch.h"

namespace nancast {
namespace {

/// How many times slower -G is taken to be, at worst.
constexpr double debug_slowdown = 100;

constexpr double milliseconds_for_a_band = 200;

/// Fewer would leave part of a large GPU idle.
constexpr int least_band_pixels = 1 << 16;

int band_height(Region whole, double slowest_milliseconds) {
    const double share =
        milliseconds_for_a_band / std::max(slowest_milliseconds, milliseconds_for_a_band);
    return std::max(int(share * whole.height), (least_band_pixels - 1) / whole.width + 1);
}

}  // namespace

BandedFrame render_in_bands(WatchingDevice& gpu, const Job& job, const PatchedKernel& kernel,
                            double untouched_milliseconds, bool keeps_threads,
                            const std::stop_token& abandon) {
    const Region whole = job.region();
    const double slowest_milliseconds = debug_slowdown * untouched_milliseconds;
    const int height = keeps_threads ? whole.height : band_height(whole, slowest_milliseconds);
    const double seconds = job.timeout.value_or(default_gpu_timeout);
    Job band = job;
    // Where one pixel sets the time, a band takes as long as the whole frame.
    band.timeout = std::max(seconds, slowest_milliseconds / 1000);

    BandedFrame frame;
    const auto first_pixel = [&] { return U32(frame.rows) * U32(whole.width); };
    while (frame.rows < whole.height && frame.milliseconds <= seconds * 1000) {
        fail_if_abandoned(abandon);
        const int rows = std::min(height, whole.height - frame.rows);
        band.part = Region{whole.x, whole.y + frame.rows, whole.width, rows};
        const PatchedFrame part = gpu.render_patched(band, kernel, false);
        for (const U32 start : part.starts) frame.starts.push_back(first_pixel() + start);
        frame.records.insert(frame.records.end(), part.records.begin(), part.records.end());
        frame.milliseconds += part.milliseconds;
        frame.rows += rows;
    }
    if (frame.rows < whole.height) {
        frame.starts.push_back(first_pixel());
        frame.records.emplace_back();
    }
    return frame;
}

}  // namespace nancast
