#pragma once

#include <cstddef>
#include <functional>

namespace nancast {

/// Calls `body(begin, end)` over [0, count) on all cores, in pieces of about `grain`.
/// An exception from `body` cancels the rest and reaches the caller.
void parallel_ranges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body);

/// The same, one index at a time: for items that are each a lot of work.
void parallel_for(size_t count, const std::function<void(size_t)>& body);

int thread_count();

}  // namespace nancast
