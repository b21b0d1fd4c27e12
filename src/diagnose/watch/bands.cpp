#include "diagnose/watch/bands.h"

#include <algorithm>

namespace nancast {
namespace {

/// How many times slower -G is taken to be, at worst.
constexpr double debug_slowdown = 100;

constexpr double milliseconds_for_a_band = 200;

/// Fewer would leave part of a large GPU idle.
constexpr int least_band_pixels = 1 << 16;

int band_height(Rect whole, double slowest_milliseconds) {
    const double share =
        milliseconds_for_a_band / std::max(slowest_milliseconds, milliseconds_for_a_band);
    return std::max(int(share * whole.height), (least_band_pixels - 1) / whole.width + 1);
}

}  // namespace

BandedRecords run_in_bands(const BandPlan& plan,
                           const std::function<PassRecords(Rect, double)>& run) {
    const Rect whole = plan.whole;
    const double slowest_milliseconds = debug_slowdown * plan.untouched_milliseconds;
    const int height = plan.keeps_threads ? whole.height : band_height(whole, slowest_milliseconds);
    // Where one pixel sets the time, a band takes as long as the whole frame.
    const double timeout = std::max(plan.seconds, slowest_milliseconds / 1000);

    BandedRecords all;
    auto& [starts, records] = all.runs;
    const auto first_pixel = [&] { return uint32_t(all.rows) * uint32_t(whole.width); };
    while (all.rows < whole.height && all.milliseconds <= plan.seconds * 1000) {
        const int rows = std::min(height, whole.height - all.rows);
        const PassRecords band = run({whole.x, whole.y + all.rows, whole.width, rows}, timeout);
        for (const uint32_t start : band.runs.starts) starts.push_back(first_pixel() + start);
        records.insert(records.end(), band.runs.records.begin(), band.runs.records.end());
        all.milliseconds += band.milliseconds;
        all.rows += rows;
    }
    if (all.rows < whole.height) {
        starts.push_back(first_pixel());
        records.emplace_back();
    }
    return all;
}

}  // namespace nancast
