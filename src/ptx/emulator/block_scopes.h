#pragma once

#include "ptx/control_flow.h"

namespace nancast::ptx {

/// A block's scope is the blocks that it dominates within its innermost loop. Lanes run in the
/// order of their ranks, so none is waiting in that scope when the block runs.
class BlockScopes {
public:
    /// Every scope is just its own block, which holds even when lanes overtake one another.
    BlockScopes() = default;

    /// An irreducible graph gets no wider scopes either.
    BlockScopes(const ControlFlow& flow, const Ranks& ranks);

    bool includes(uint32_t home, uint32_t block) const {
        return block == home || (!nodes_.empty() && nodes_[block].rank < nodes_[home].loop_end &&
                                 dominates(home, block));
    }

private:
    struct Node {
        uint32_t rank = 0;  ///< 0 if the block is never reached.
        uint32_t dominator = 0;
        uint32_t loop_end = 0;  ///< The rank of the edges that repeat its innermost loop.
        uint32_t place = 0;     ///< In a preorder of the dominator tree.
        uint32_t size = 1;      ///< Of its subtree.
    };

    bool dominates(uint32_t above, uint32_t block) const {
        return nodes_[block].place - nodes_[above].place < nodes_[above].size;
    }

    void number_tree(const std::vector<uint32_t>& order);
    uint32_t common_dominator(uint32_t a, uint32_t b) const;

    std::vector<Node> nodes_;  ///< By block.
};

}  // namespace nancast::ptx
