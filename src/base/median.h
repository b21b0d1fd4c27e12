#pragma once

#include <algorithm>
#include <vector>

namespace nancast {

/// Calls `measure` at least once, and gives the median of what it returns.
template <class Measure>
double median_of_runs(int runs, Measure measure) {
    std::vector<double> values(static_cast<size_t>(std::max(runs, 1)));
    std::ranges::generate(values, measure);
    std::ranges::sort(values);
    return values[values.size() / 2];
}

}  // namespace nancast
