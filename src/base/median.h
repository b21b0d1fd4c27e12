#pragma once

#include <algorithm>
#include <utility>
#include <vector>

namespace nancast {

/// `values` must not be empty. Of two in the middle, it returns the upper one.
template <class Number = double>
Number median(std::vector<Number> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

/// Calls `measure` at least once, and gives the median of what it returns.
template <class Measure>
double median_of_runs(int runs, Measure measure) {
    std::vector<double> values(static_cast<size_t>(std::max(runs, 1)));
    std::ranges::generate(values, measure);
    return median(std::move(values));
}

}  // namespace nancast
