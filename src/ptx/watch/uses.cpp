#include "ptx/watch/uses.h"

#include <algorithm>

namespace nancast::ptx {

RegisterUses::RegisterUses(const Function& function)
    : flow(function), writers(function.registers.size()), readers(function.registers.size()) {
    for (uint32_t i = 0; i < function.body.size(); ++i) {
        for (const uint32_t reg : function.body[i].registers_written()) writers[reg].push_back(i);
        for (const uint32_t reg : function.body[i].registers_read()) readers[reg].push_back(i);
    }
}

bool RegisterUses::may_be_unwritten(uint32_t reg) const {
    const auto writes_in = [&](uint32_t begin, uint32_t end) {
        const auto next = std::ranges::lower_bound(writers[reg], begin);
        return next != writers[reg].end() && *next < end;
    };
    std::vector<uint32_t> pending;
    for (const uint32_t reader : readers[reg]) {
        const uint32_t block = flow.block_of[reader];
        if (!writes_in(flow.blocks[block].begin, reader)) pending.push_back(block);
    }
    std::vector<bool> seen(pending.empty() ? 0 : flow.blocks.size());
    while (!pending.empty()) {
        const uint32_t block = pending.back();
        pending.pop_back();
        if (block == 0) return true;
        for (const uint32_t before : flow.blocks[block].predecessors) {
            if (seen[before] || writes_in(flow.blocks[before].begin, flow.blocks[before].end)) {
                continue;
            }
            seen[before] = true;
            pending.push_back(before);
        }
    }
    return false;
}

bool RegisterUses::always_leads_to(uint32_t first, uint32_t later) const {
    const uint32_t start = flow.block_of[first], goal = flow.block_of[later];
    if (start == goal) return true;
    std::vector<bool> seen(flow.blocks.size());
    seen[goal] = true;
    for (std::vector<uint32_t> pending{start}; !pending.empty();) {
        const Block& block = flow.blocks[pending.back()];
        pending.pop_back();
        if (block.successors.empty()) return false;
        for (const uint32_t next : block.successors) {
            if (next == start) return false;
            if (!seen[next]) pending.push_back(next);
            seen[next] = true;
        }
    }
    return true;
}

}  // namespace nancast::ptx
