#include "ptx/variable_uses.h"

#include <algorithm>
#include <set>

namespace nancast::ptx {
namespace {

struct VariableUse {
    bool is_named = false, may_be_written = false;
};

void add_uses(const Function& function, uint32_t variable, VariableUse& use) {
    std::set<uint32_t> pointers;
    const auto points = [&](const Operand& operand) {
        return operand.is_reg()
                   ? pointers.contains(operand.index)
                   : operand.kind == Operand::Kind::module_variable && operand.index == variable;
    };
    // A loop may carry a pointer back to an earlier instruction.
    for (size_t known = SIZE_MAX; known != pointers.size();) {
        known = pointers.size();
        for (const Instruction& instruction : function.body) {
            if (std::ranges::none_of(instruction.operands, points)) continue;
            use.is_named = true;
            if (instruction.op == Op::ld || instruction.op == Op::ldu) continue;
            use.may_be_written = use.may_be_written || instruction.writes_memory();
            for (const uint32_t reg : instruction.registers_written()) pointers.insert(reg);
        }
    }
}

}  // namespace

std::vector<std::string> variables_only_read(const Module& module) {
    std::vector<std::string> names;
    for (uint32_t i = 0; i < module.variables.size(); ++i) {
        const Variable& variable = module.variables[i];
        VariableUse use;
        for (const Function& function : module.functions) add_uses(function, i, use);
        if (use.is_named && (variable.space == Space::constant ||
                             (variable.space == Space::global && !use.may_be_written)))
            names.push_back(variable.name);
    }
    return names;
}

}  // namespace nancast::ptx
