// A fault or a timeout costs a process its GPU for good, so tests run in a child that is replaced.
#pragma once

#include <functional>

#include "golden/result.h"

namespace nancast {

/// Runs in the child, on several threads at once. A result with `device_lost` ends the child, and
/// the tests that were under way start over in the next.
using IsolatedTest = std::function<TestResult(size_t index)>;

/// Runs `count` tests, and calls `finish` in this process with each result, in order. Forks, so the
/// caller must have no CUDA and no thread at work. A test that crashes the child is found by
/// running the rest one at a time, and is `broken`. What the tests read counts among this process's
/// inputs. A `scratch` folder, if one is given, is the child's TMPDIR.
void run_isolated(size_t count, size_t most_threads, const Path& scratch, const IsolatedTest& run,
                  const std::function<void(size_t index, TestResult result)>& finish);

}  // namespace nancast
