#include "ptx/emulator/executable.h"

#include <algorithm>
#include <set>

#include "base/error.h"

namespace nancast::ptx {
namespace {

constexpr uint64_t max_shared_bytes = 1 << 20;

void for_operands(const Function& function, const auto& visit) {
    for (const Instruction& instruction : function.body) {
        for (const Operand& operand : instruction.operands) {
            for (const Operand& part : parts_of(operand)) visit(instruction, part);
        }
    }
}

bool may_poll(const Instruction& instruction) {
    return instruction.op == Op::atom || instruction.has(Flag::volatile_) ||
           instruction.has(Flag::ordered);
}

/// The functions that a pointer may lead to. Another kernel may have made that pointer.
std::vector<uint32_t> functions_pointed_to(const Module& module) {
    std::vector<uint32_t> found;
    std::set<std::string_view> in_data;
    for (const Variable& variable : module.variables) {
        for (const Reference& reference : variable.references) in_data.insert(reference.symbol);
    }
    for (uint32_t i = 0; i < module.functions.size(); ++i) {
        if (in_data.contains(module.functions[i].name)) found.push_back(i);
        for_operands(module.functions[i], [&](const Instruction& user, const Operand& operand) {
            if (operand.kind == Operand::Kind::function && user.op != Op::call)
                found.push_back(operand.index);
        });
    }
    return found;
}

}  // namespace

Executable::Executable(const Layout& layout, uint32_t kernel)
    : layout(layout), kernel(kernel), routines(module.functions.size()) {
    find_reached();
    find_shared();
    decode(*this);
}

void Executable::find_reached() {
    std::vector<uint32_t> callees{kernel};
    const auto reach = [&](uint32_t function) {
        if (!module.functions[function].is_kernel &&
            !std::exchange(routines[function].is_reached, true))
            callees.push_back(function);
    };
    routines[kernel].is_reached = true;
    bool calls_pointers = false;
    while (!callees.empty()) {
        const Function& function = module.functions[callees.back()];
        callees.pop_back();
        allocates = allocates || (!function.is_defined && function.name.ends_with("malloc"));
        polls = polls || std::ranges::any_of(function.body, may_poll);
        for (const Instruction& call : function.body) {
            if (call.op != Op::call) continue;
            if (!call.operands[1].is_reg()) {
                reach(call.operands[1].index);
            } else if (!std::exchange(calls_pointers, true)) {
                std::ranges::for_each(functions_pointed_to(module), reach);
            }
        }
    }
}

void Executable::find_shared() {
    std::set<uint64_t> addresses{segment_address(0)};
    for (uint32_t i = 0; i < routines.size(); ++i) {
        if (!routines[i].is_reached) continue;
        for (const FrameLayout::Placement& placed : layout.frames[i].variables) {
            if (placed.space == Space::shared) addresses.insert(placed.address);
        }
        for_operands(module.functions[i], [&](const Instruction&, const Operand& operand) {
            if (operand.kind == Operand::Kind::module_variable &&
                module.variables[operand.index].space == Space::shared) {
                addresses.insert(layout.addresses[operand.index]);
            } else if (operand.kind == Operand::Kind::special &&
                       module.specials[operand.index] == reserved_shared_special) {
                addresses.insert(reserved_shared_address());
            }
        });
    }
    uint64_t total = 0;
    for (const uint64_t address : addresses) {
        total += shared.emplace_back(layout.shared[address / segment_size - 1]).size;
        if (total > max_shared_bytes)
            fail("the kernel's variables are too large for the emulator, at {}",
                 shared.back().name);
    }
}

}  // namespace nancast::ptx
