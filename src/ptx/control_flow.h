#pragma once

#include "ptx/module.h"

namespace nancast::ptx {

/// The instructions [begin, end) of a function's body.
struct Block {
    uint32_t begin = 0;
    uint32_t end = 0;
    std::vector<uint32_t> successors;
    std::vector<uint32_t> predecessors;
};

/// Blocks start at labels that are branched to, and after branches and returns.
struct ControlFlow {
    explicit ControlFlow(const Function& function);

    std::vector<Block> blocks;             ///< In the body's order; the first is the entry.
    std::vector<uint32_t> block_of;        ///< By instruction.
    std::vector<uint32_t> block_of_label;  ///< By label.
    std::vector<uint32_t> order;           ///< The reachable blocks, in reverse post-order.
};

/// For each block, whether it is in the natural loop of `head`: that block, and those that come
/// after it and can reach it again. Empty if no edge goes back to `head`. `position` has each
/// block's place in a reverse post-order, or `no_index` if it is never reached.
std::vector<bool> loop_body(const ControlFlow& flow, const std::vector<uint32_t>& position,
                            uint32_t head);

/// Orders a function's edges so that a block runs only once all lanes that can reach it have:
/// a loop's body ranks before the edges back to its head, and those before what follows the loop.
/// After Diamos et al., "SIMD re-convergence at thread frontiers", 2011.
class Ranks {
public:
    explicit Ranks(const ControlFlow& flow);

    uint32_t of_block(uint32_t block) const { return entering_[block]; }

    bool repeats(uint32_t from, uint32_t to) const { return entering_[to] <= entering_[from]; }

    uint32_t of_edge(uint32_t from, uint32_t to) const {
        return repeats(from, to) ? repeating_[to] : entering_[to];
    }

private:
    std::vector<uint32_t> entering_;
    std::vector<uint32_t> repeating_;
};

}  // namespace nancast::ptx
