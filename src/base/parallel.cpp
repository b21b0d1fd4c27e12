#include "base/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace nancast {

void parallel_ranges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) {
    if (count == 0) return;
    if (count <= grain) return body(0, count);
    using Range = tbb::blocked_range<size_t>;
    // Isolated, so that a caller who holds a lock never picks up a task that waits for it.
    tbb::this_task_arena::isolate([&] {
        tbb::parallel_for(
            Range(0, count, grain), [&](const Range& range) { body(range.begin(), range.end()); },
            tbb::simple_partitioner());
    });
}

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
    parallel_ranges(count, 1, [&](size_t index, size_t) { body(index); });
}

int thread_count() {
    return tbb::this_task_arena::max_concurrency();
}

}  // namespace nancast
