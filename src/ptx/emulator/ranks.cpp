#include "ptx/emulator/ranks.h"

#include <algorithm>

namespace nancast::ptx {
namespace {

/// The loop's body: the blocks that come after `head` in the order, and can reach it again.
std::vector<bool> loop_body(const ControlFlow& flow, const std::vector<uint32_t>& position,
                            uint32_t head) {
    std::vector<bool> inside(flow.blocks.size());
    std::vector<uint32_t> open{head};
    while (!open.empty()) {
        const uint32_t block = open.back();
        open.pop_back();
        for (const uint32_t earlier : flow.blocks[block].predecessors) {
            if (position[earlier] == no_index || position[earlier] <= position[head] ||
                inside[earlier])
                continue;
            inside[earlier] = true;
            open.push_back(earlier);
        }
    }
    return inside;
}

}  // namespace

Ranks::Ranks(const ControlFlow& flow)
    : entering_(flow.blocks.size()), repeating_(flow.blocks.size()) {
    std::vector<uint32_t> order = flow.order;
    std::vector<uint32_t> position(flow.blocks.size(), no_index);
    const auto number_from = [&](uint32_t first) {
        for (uint32_t i = first; i < order.size(); ++i) position[order[i]] = i;
    };
    number_from(0);

    struct OpenLoop {
        uint32_t head;
        ptrdiff_t last;
    };
    std::vector<OpenLoop> loops;
    uint32_t rank = 0;
    for (uint32_t i = 0; i < order.size(); ++i) {
        const uint32_t block = order[i];
        entering_[block] = ++rank;
        const auto comes_back = [&](uint32_t from) {
            return position[from] != no_index && position[from] >= i;
        };
        if (std::ranges::any_of(flow.blocks[block].predecessors, comes_back)) {
            const std::vector<bool> inside = loop_body(flow, position, block);
            const auto end = std::stable_partition(order.begin() + i + 1, order.end(),
                                                   [&](uint32_t other) { return inside[other]; });
            loops.push_back({block, end - order.begin() - 1});
            number_from(i);
        }
        for (; !loops.empty() && loops.back().last <= i; loops.pop_back()) {
            repeating_[loops.back().head] = ++rank;
        }
    }
}

}  // namespace nancast::ptx
