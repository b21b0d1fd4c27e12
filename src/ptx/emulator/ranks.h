#pragma once

#include <vector>

#include "ptx/control_flow.h"

namespace nancast::ptx {

/// Orders a function's edges so that a block runs only once all lanes that can reach it have:
/// a loop's body ranks before the edges back to its head, and those before what follows the loop.
/// After Diamos et al., "SIMD re-convergence at thread frontiers", 2011.
class Ranks {
public:
    explicit Ranks(const ControlFlow& flow);

    bool repeats(uint32_t from, uint32_t to) const { return entering_[to] <= entering_[from]; }

    uint32_t of_edge(uint32_t from, uint32_t to) const {
        return repeats(from, to) ? repeating_[to] : entering_[to];
    }

private:
    std::vector<uint32_t> entering_;
    std::vector<uint32_t> repeating_;
};

}  // namespace nancast::ptx
