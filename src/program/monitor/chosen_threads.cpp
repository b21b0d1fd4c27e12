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

/// What must run together for the special registers that it reads to have their real values.
RunUnit unit_for_specials(const ptx::Module& kernel, const ptx::Instruction& instruction) {
    for (const ptx::Operand& operand : instruction.operands) {
        if (operand.kind != ptx::Operand::Kind::special) continue;
        const std::string& name = kernel.specials[operand.index];
        if (name.starts_with("%lane") || name.starts_with("%warp")) return RunUnit::block;
        const bool is_position = name.find("tid") != name.npos || name.find("cta") != name.npos ||
                                 name.find("cluster") != name.npos;
        if (is_position && !ptx::reads_chosen_position(instruction, name)) return RunUnit::grid;
    }
    return RunUnit::thread;
}

}  // namespace

RunUnit run_unit_of(const ptx::Module& kernel) {
    RunUnit unit = ptx::threads_cooperate(kernel) ? RunUnit::block : RunUnit::thread;
    for (const ptx::Function& function : kernel.functions) {
        if (!function.is_defined) continue;
        if (may_wait_for_grid(function) || function.directives.find("cluster") != std::string::npos)
            return RunUnit::grid;
        if (function.directives.find(".reqntid") != std::string::npos)
            unit = std::max(unit, RunUnit::block);
        for (const ptx::Instruction& instruction : function.body)
            unit = std::max(unit, unit_for_specials(kernel, instruction));
    }
    return unit;
}

ChosenThreads choose_threads(std::span<const FlaggedThread> flagged, RunUnit unit, ptx::Dim3 grid,
                             ptx::Dim3 block) {
    if (unit == RunUnit::grid || flagged.empty()) return {};
    // Threads of one warp wait for each other wherever their ways part, so each gets a warp to
    // itself, while that is less work than the whole launch.
    const uint64_t threads = volume(grid) * volume(block);
    const bool runs_alone =
        unit == RunUnit::thread &&
        flagged.size() <= std::min(threads / ptx::warp_size, most_chosen_blocks);
    ChosenThreads chosen{{}, runs_alone ? ptx::Dim3{} : block};
    const auto size = static_cast<uint32_t>(volume(chosen.block_size));

    std::vector<uint32_t> firsts(flagged.size());
    std::ranges::transform(flagged, firsts.begin(), [&](const FlaggedThread& thread) {
        return thread.number / size * size;
    });
    if (!runs_alone) {
        std::ranges::sort(firsts);
        firsts.erase(std::unique(firsts.begin(), firsts.end()), firsts.end());
    }
    if (firsts.size() * size > threads / 2 || firsts.size() > most_chosen_blocks) return {};
    const auto real_size = static_cast<uint32_t>(volume(block));
    for (const uint32_t first : firsts) {
        chosen.blocks.push_back({first - static_cast<uint32_t>(chosen.blocks.size()) * size,
                                 ptx::spatial_index(first % real_size, block),
                                 ptx::spatial_index(first / real_size, grid)});
    }
    return chosen;
}

}  // namespace nancast::program
