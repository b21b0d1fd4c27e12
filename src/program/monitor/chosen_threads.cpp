#include "program/monitor/chosen_threads.h"

#include <algorithm>

#include "ptx/definitions.h"

namespace nancast::program {
namespace {

bool skips_cache(const ptx::Instruction& load) {
    return load.has(ptx::Flag::volatile_) || load.has(ptx::Flag::ordered) ||
           load.text.find(".cv") != std::string::npos || load.text.find(".cg") != std::string::npos;
}

/// Whether a thread may wait in it for what another block writes.
bool may_wait_for_grid(const ptx::Function& function) {
    const ptx::ControlFlow flow(function);
    const ptx::Definitions definitions(function, flow);
    const auto is_read = [&](uint32_t reg) { return !definitions.readers(reg).empty(); };
    return std::ranges::any_of(function.body, [&](const ptx::Instruction& instruction) {
        using ptx::Op;
        const Op op = instruction.op;
        if (op == Op::unknown || op == Op::membar || op == Op::fence) return true;
        if (instruction.space != ptx::Space::global && instruction.space != ptx::Space::generic)
            return false;
        return (op == Op::ld && skips_cache(instruction)) ||
               (op == Op::atom && std::ranges::any_of(instruction.registers_written(), is_read));
    });
}

}  // namespace

RunUnit run_unit_of(const ptx::Module& kernel) {
    for (const ptx::Function& function : kernel.functions) {
        if (function.is_defined && may_wait_for_grid(function)) return RunUnit::grid;
    }
    return ptx::threads_cooperate(kernel) ? RunUnit::block : RunUnit::thread;
}

std::vector<uint32_t> choose_threads(std::span<const FlaggedThread> flagged, RunUnit unit,
                                     uint32_t block_size, uint32_t threads) {
    if (unit == RunUnit::grid) return {};
    const uint32_t size = unit == RunUnit::block ? block_size : 1;
    std::vector<uint32_t> bits((threads + 31) / 32);
    uint32_t count = 0;
    for (const FlaggedThread& thread : flagged) {
        const uint32_t first = thread.number / size * size;
        if ((bits[first / 32] >> first % 32 & 1) != 0) continue;
        for (uint32_t i = first; i < first + size; ++i) bits[i / 32] |= 1U << i % 32;
        count += size;
    }
    if (count > threads / 2) bits.clear();
    return bits;
}

}  // namespace nancast::program
