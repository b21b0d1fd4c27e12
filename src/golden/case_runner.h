#pragma once

#include <mutex>

#include "golden/run.h"
#include "raycast/request/workspace.h"

namespace nancast {

/// Renders and judges tests, from many threads at once. They share meshes, trees and kernels, and
/// take turns at the device; reading, compiling, decoding and comparing go on beside it.
class CaseRunner {
public:
    CaseRunner(const DeviceFactory& factory, Path golden_folder, RunOptions options)
        : workspace_(factory),
          golden_folder_(std::move(golden_folder)),
          options_(std::move(options)) {}

    /// An error becomes a `broken` result. After one with `device_lost`, no other call returns.
    TestResult run(const TestCase& test);

private:
    void render_and_judge(const TestCase& test, TestResult& result);
    void explain(const TestCase& test, Device& device, const Job& job, bool worst_is_nan,
                 TestResult& result);

    template <class Action>
    auto with_device(const Action& action);

    Workspace workspace_;
    Path golden_folder_;
    RunOptions options_;
    std::mutex device_turn_;
};

}  // namespace nancast
