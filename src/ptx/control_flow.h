#pragma once

#include <cstdint>
#include <vector>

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

}  // namespace nancast::ptx
