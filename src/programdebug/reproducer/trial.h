// A block's reproducer, built and run as a program, away from the user's folders.
#pragma once

#include "diagnose/finding.h"
#include "diagnose/replay/replay.h"
#include "program/run.h"

namespace nancast::program {

/// What the thread did in the program, and must do again.
struct Expectation {
    std::vector<Finding> findings;
    std::vector<StoredValue> stores;
    bool stops = false;
    bool is_endless = false;
};

class Trial {
public:
    /// Builds it with the flags of `original`.
    Trial(Program original, const std::string& source);

    /// Runs it on the original's device. Empty if it does all that is expected.
    std::string shortfall(const ptx::ThreadId& thread, const Expectation& expected) const;

    std::string error, warning;  ///< The compiler's first of each, if it has one.

private:
    TemporaryFolder folder_;
    Program program_;
};

}  // namespace nancast::program
