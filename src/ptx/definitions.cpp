#include "ptx/definitions.h"

#include <algorithm>
#include <utility>

namespace nancast::ptx {

Definitions::Definitions(const Function& function, const ControlFlow& flow)
    : function_(function),
      flow_(flow),
      writers_(function.registers.size()),
      readers_(function.registers.size()) {
    for (uint32_t i = 0; i < function.body.size(); ++i) {
        for (const uint32_t reg : function.body[i].registers_written()) writers_[reg].push_back(i);
        for (const uint32_t reg : function.body[i].registers_read()) {
            if (readers_[reg].empty() || readers_[reg].back() != i) readers_[reg].push_back(i);
        }
    }
}

std::vector<uint32_t> Definitions::reaching(uint32_t reader, uint32_t reg) const {
    const std::vector<uint32_t>& writers = writers_[reg];
    if (writers.empty()) return {};
    if (writers.size() == 1) return {writers[0]};
    std::vector<uint32_t> found;
    std::vector<bool> seen(flow_.blocks.size());
    std::vector<std::pair<uint32_t, uint32_t>> open{{flow_.block_of[reader], reader}};
    while (!open.empty()) {
        const auto [block, end] = open.back();
        open.pop_back();
        bool is_overwritten = false;
        auto writer = std::ranges::lower_bound(writers, end);
        while (!is_overwritten && writer != writers.begin() &&
               *--writer >= flow_.blocks[block].begin) {
            if (std::ranges::count(found, *writer) == 0) found.push_back(*writer);
            is_overwritten = !function_.body[*writer].is_guarded();
        }
        if (is_overwritten) continue;
        for (const uint32_t earlier : flow_.blocks[block].predecessors) {
            if (!seen[earlier]) open.emplace_back(earlier, flow_.blocks[earlier].end);
            seen[earlier] = true;
        }
    }
    return found;
}

std::vector<uint32_t> Definitions::readers(uint32_t writer, uint32_t reg) const {
    std::vector<uint32_t> found = readers_[reg];
    std::erase_if(found, [&](uint32_t reader) {
        return std::ranges::count(reaching(reader, reg), writer) == 0;
    });
    return found;
}

uint32_t Definitions::only_writer(uint32_t reader, uint32_t reg) const {
    const std::vector<uint32_t> writers = reaching(reader, reg);
    return writers.size() == 1 ? writers[0] : no_index;
}

}  // namespace nancast::ptx
