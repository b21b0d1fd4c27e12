#pragma once

#include <vector>

#include "ptx/emulator/warp.h"

namespace nancast::ptx {

/// Shows an observer the steps of a warp that has one lane.
class Tracer {
public:
    Tracer(Warp& warp, Observer& observer) : warp_(warp), observer_(observer) {}

    /// Runs one operation. False once the thread has ended.
    bool advance();

private:
    void describe(const Operation& operation);
    void collect(std::span<const Operand> operands, std::span<const Slot> slots,
                 std::vector<Value>& values) const;

    Warp& warp_;
    Observer& observer_;
    Step step_;
    std::vector<Site> callers_;
};

}  // namespace nancast::ptx
