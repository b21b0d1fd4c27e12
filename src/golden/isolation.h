// A fault or a timeout costs a process its GPU for good, so tests run in a child that is replaced.
#pragma once

#include <functional>

#include "golden/result.h"

namespace nancast {

struct IsolatedWork {
    size_t count = 0;
    size_t threads = 1;

    /// Runs in the child, on several threads at once. A result with `device_lost` ends the child,
    /// and the tests that were under way start over in the next.
    std::function<TestResult(size_t index)> run;

    /// Runs in the caller, once for each index, in order.
    std::function<void(size_t index, TestResult result)> finish;
};

/// Forks, so the caller must not have started threads or CUDA. A test that crashes the child is
/// found by running the rest one at a time, and is `broken`.
void run_isolated(const IsolatedWork& work);

}  // namespace nancast
