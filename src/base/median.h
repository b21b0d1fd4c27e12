#pragma once

#include <algorithm>
#include <utility>
#include <vector>

namespace nancast {

/// `values` must not be empty. Of two in the middle, it returns the upper one.
inline double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

/// Calls `measure` at least once, and gives the median of what it returns.
template <class Measure>
double median_of_runs(int runs, Measure measure) {
    std::vector<double> values(static_cast<size_t>(std::max(runs, 1)));
    std::ranges::generate(values, measure);
    return median(std::move(values));
}

}  // namespace nancast
