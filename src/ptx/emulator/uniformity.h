#pragma once

#include <algorithm>

#include "ptx/control_flow.h"

namespace nancast::ptx {

/// Finds registers that have one value in all lanes, as the pointers into a function's frame have.
/// It knows those that are written once, on entry, from literals, addresses and one another.
class Uniformity {
public:
    Uniformity(const Function& function, const ControlFlow& flow)
        : uniform_from_(function.registers.size(), no_index) {
        std::vector<uint32_t> writes(function.registers.size());
        for (const Instruction& instruction : function.body) {
            if (!instruction.has_destination()) continue;
            for (const Operand& part : parts_of(instruction.operands[0])) {
                if (part.is_reg()) ++writes[part.index];
            }
        }
        for (uint32_t i = 0; i < flow.blocks[0].end; ++i) {
            const Instruction& instruction = function.body[i];
            if (!keeps_uniformity(instruction, i)) continue;
            const Operand& result = instruction.operands[0];
            if (result.is_reg() && writes[result.index] == 1) uniform_from_[result.index] = i + 1;
        }
    }

    /// Whether all lanes that run an instruction see one value in its operand.
    bool is_uniform(const Operand& operand, uint32_t instruction) const {
        using enum Operand::Kind;
        if (operand.is_reg()) return uniform_from_[operand.index] <= instruction;
        return operand.kind == immediate || operand.kind == variable ||
               operand.kind == module_variable;
    }

private:
    bool keeps_uniformity(const Instruction& instruction, uint32_t index) const {
        const Op op = instruction.op;
        return (op == Op::mov || op == Op::cvta || op == Op::add) && !instruction.is_guarded() &&
               instruction.operands.size() > 1 &&
               std::ranges::all_of(
                   std::span(instruction.operands).subspan(1),
                   [&](const Operand& source) { return is_uniform(source, index); });
    }

    std::vector<uint32_t> uniform_from_;  ///< By register: the instruction after its one write.
};

}  // namespace nancast::ptx
