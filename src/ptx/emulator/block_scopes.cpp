#include "ptx/emulator/block_scopes.h"

namespace nancast::ptx {

// In a reducible graph the forward edges decide the dominators, so one pass finds them.
BlockScopes::BlockScopes(const ControlFlow& flow, const Ranks& ranks) : nodes_(flow.blocks.size()) {
    nodes_[0] = {ranks.of_block(0), 0, no_index};
    for (const uint32_t block : std::span(flow.order).subspan(1)) {
        uint32_t dominator = no_index, loop_end = 0;
        for (const uint32_t from : flow.blocks[block].predecessors) {
            if (ranks.repeats(from, block)) {
                loop_end = ranks.of_edge(from, block);
            } else if (nodes_[from].rank != 0) {
                dominator = dominator == no_index ? from : common_dominator(dominator, from);
            }
        }
        const uint32_t rank = ranks.of_block(block);
        for (uint32_t above = dominator; loop_end == 0; above = nodes_[above].dominator) {
            if (nodes_[above].loop_end > rank) loop_end = nodes_[above].loop_end;
        }
        nodes_[block] = {rank, dominator, loop_end};
    }
    number_tree(flow.order);
    for (const uint32_t from : flow.order) {
        for (const uint32_t to : flow.blocks[from].successors) {
            if (!ranks.repeats(from, to) || dominates(to, from)) continue;
            nodes_.clear();
            return;
        }
    }
}

void BlockScopes::number_tree(const std::vector<uint32_t>& order) {
    for (size_t i = order.size(); i-- > 1;) {
        Node& node = nodes_[order[i]];
        node.place = nodes_[node.dominator].size;
        nodes_[node.dominator].size += node.size;
    }
    for (const uint32_t block : order) nodes_[block].place += nodes_[nodes_[block].dominator].place;
}

uint32_t BlockScopes::common_dominator(uint32_t a, uint32_t b) const {
    while (a != b) {
        uint32_t& later = nodes_[a].rank > nodes_[b].rank ? a : b;
        later = nodes_[later].dominator;
    }
    return a;
}

}  // namespace nancast::ptx
