#pragma once

#include <algorithm>
#include <vector>

#include "base/stopwatch.h"

namespace nancast::bench {

inline double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// The median of what `measure` returns.
template <class Measure>
double median_of(int repeats, Measure measure) {
    std::vector<double> values(static_cast<size_t>(repeats));
    std::ranges::generate(values, measure);
    return median(std::move(values));
}

/// The median wall time of `work`, in milliseconds.
template <class Work>
double median_time(int repeats, Work work) {
    return median_of(repeats, [&] {
        const Stopwatch watch;
        work();
        return watch.milliseconds();
    });
}

}  // namespace nancast::bench
