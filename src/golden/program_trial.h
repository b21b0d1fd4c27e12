// A test whose subject is a whole program: from its sources to the picture that is judged.
#pragma once

#include "golden/result.h"
#include "golden/snapshot.h"

namespace nancast {

class ProgramTrial {
public:
    /// Chooses the device, which may be given in place of the test's own, and builds the program.
    ProgramTrial(const TestCase& test, std::optional<DeviceKind> device, TestResult& result);

    DeviceKind device() const { return program_.on_gpu ? DeviceKind::gpu : DeviceKind::emulator; }

    /// Runs the program, and gives the result a reason for each forbidden kind of finding. A
    /// program that fails has no picture, and its test has failed.
    std::optional<Snapshot> run();

private:
    const TestCase& test_;
    TestResult& result_;
    program::Program program_;
};

}  // namespace nancast
