#pragma once

#include "base/median.h"
#include "base/stopwatch.h"

namespace nancast::bench {

/// The median wall time of `work`, in milliseconds.
template <class Work>
double median_time(int repeats, Work work) {
    return median_of_runs(repeats, [&] {
        const Stopwatch watch;
        work();
        return watch.milliseconds();
    });
}

}  // namespace nancast::bench
