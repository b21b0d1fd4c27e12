#include "ptx/control_flow.h"

#include <algorithm>
#include <utility>

namespace nancast::ptx {
namespace {

std::vector<uint32_t> branch_labels(const Instruction& instruction) {
    std::vector<uint32_t> labels;
    if (instruction.op == Op::bra) labels.push_back(instruction.operands[0].index);
    if (instruction.op == Op::brx) {
        for (const Operand& label : instruction.operands[1].elements) labels.push_back(label.index);
    }
    return labels;
}

bool leaves_block(const Instruction& instruction) {
    const Op op = instruction.op;
    return op == Op::bra || op == Op::brx || op == Op::ret || op == Op::exit || op == Op::trap;
}

std::vector<uint32_t> reverse_post_order(const std::vector<Block>& blocks) {
    std::vector<uint32_t> order;
    std::vector<bool> seen(blocks.size());
    std::vector<std::pair<uint32_t, size_t>> path{{0, 0}};
    seen[0] = true;
    while (!path.empty()) {
        auto& [block, visited] = path.back();
        if (visited == blocks[block].successors.size()) {
            order.push_back(block);
            path.pop_back();
        } else if (const uint32_t next = blocks[block].successors[visited++]; !seen[next]) {
            seen[next] = true;
            path.emplace_back(next, 0);
        }
    }
    std::ranges::reverse(order);
    return order;
}

}  // namespace

ControlFlow::ControlFlow(const Function& function)
    : blocks(1), block_of_label(function.labels.size(), no_index) {
    std::vector<bool> is_target(function.labels.size());
    for (const Instruction& instruction : function.body) {
        for (const uint32_t label : branch_labels(instruction)) is_target[label] = true;
    }
    for (uint32_t i = 0; i < function.body.size(); ++i) {
        const Instruction& instruction = function.body[i];
        const bool is_label = instruction.op == Op::label;
        if ((is_label && is_target[instruction.operands[0].index]) ||
            (i > 0 && leaves_block(function.body[i - 1]))) {
            blocks.push_back({i, i, {}, {}});
        }
        blocks.back().end = i + 1;
        block_of.push_back(static_cast<uint32_t>(blocks.size() - 1));
        if (is_label) block_of_label[instruction.operands[0].index] = block_of.back();
    }
    for (uint32_t b = 0; b < blocks.size(); ++b) {
        Block& block = blocks[b];
        bool falls_through = true;
        if (block.end > block.begin) {
            const Instruction& last = function.body[block.end - 1];
            for (const uint32_t label : branch_labels(last)) {
                block.successors.push_back(block_of_label[label]);
            }
            falls_through = !leaves_block(last) || last.is_guarded();
        }
        if (falls_through && b + 1 < blocks.size()) block.successors.push_back(b + 1);
        for (const uint32_t next : block.successors) blocks[next].predecessors.push_back(b);
    }
    order = reverse_post_order(blocks);
}

}  // namespace nancast::ptx
