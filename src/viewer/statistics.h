// What a picture's values are like, apart from NaN and Inf.
#pragma once

#include "base/stopwatch.h"
#include "viewer/picture.h"
#include "viewer/worker.h"

namespace nancast::viewer {

/// Of the finite values in the channels on show.
struct Statistics {
    /// A pixel's size is its largest magnitude, and this share of those that aren't 0 is usual.
    static constexpr double usual_share = 0.95;
    static constexpr size_t bin_count = 64;

    /// A pixel is an outlier if it is more than `outlier_factor` times the largest usual one.
    static Statistics of(const Image<Pixel>& image, Channel channel, float outlier_factor);

    bool is_empty = true;
    float least = 0, greatest = 0;
    double mean = 0;
    float outlier_above = std::numeric_limits<float>::infinity();
    float low = 0, high = 1;  ///< The range of all but the outliers. `high` is above `low`.
    std::array<uint64_t, bin_count> bins{};  ///< Over that range; the ends take the outliers.
    uint64_t negatives = 0, outliers = 0;    ///< Pixels.
    std::vector<Spot> negative_spots, outlier_spots;
};

/// Keeps the statistics of both sides. It reads a picture back only once that has stood still.
class Statistician {
public:
    explicit Statistician(const Worker::Hooks& hooks) : worker_(hooks) {}

    /// True if there is news.
    bool update(const Pictures& pictures, bool is_wanted, Channel channel, float outlier_factor);

    /// They may be of an earlier picture.
    const Statistics& last(size_t side) const { return statistics_[side]; }
    bool is_current() const { return known_ == wanted_; }
    bool busy() const { return is_due_ || worker_.busy(); }

private:
    struct Question {
        std::array<uint64_t, side_count> versions{};
        Channel channel{};
        float outlier_factor = 0;
        bool operator==(const Question&) const = default;
    };

    Question wanted_, known_;
    Stopwatch standing_;
    bool is_due_ = false;
    std::array<Statistics, side_count> statistics_;
    Worker worker_;
};

}  // namespace nancast::viewer
