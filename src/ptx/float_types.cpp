// An untyped register is a float if a float instruction reads or writes it, or if it is copied to
// or from such a register and has no other use. Copies count across calls too, since under -G the
// only use of an argument may lie inside `sqrtf`.
#include <algorithm>

#include "ptx/normalise.h"

namespace nancast::ptx {
namespace {

/// For .b32 and .b64, the float of that size; else `none`.
Type float_for_bits(Type type) {
    return type == Type::b32 ? Type::f32 : type == Type::b64 ? Type::f64 : Type::none;
}

/// The operands that a load, store, move or select copies between, with vectors flattened. There
/// are none for any other instruction, or for a move that packs or unpacks.
std::vector<const Operand*> copied_values(const Instruction& instruction) {
    const Op op = instruction.op;
    const size_t count = op == Op::selp ? 3 : op == Op::mov || op == Op::ld || op == Op::st ? 2 : 0;
    std::vector<const Operand*> values;
    for (size_t i = 0; i < std::min(count, instruction.operands.size()); ++i) {
        const Operand& operand = instruction.operands[i];
        if (op == Op::mov && !operand.elements.empty()) return {};
        if (operand.address) continue;
        for (const Operand& part : parts_of(operand)) values.push_back(&part);
    }
    return values;
}

class FloatFinder {
public:
    explicit FloatFinder(Module& module) : module_(module) {
        for (const Function& function : module.functions) {
            first_.push_back(holders_.size());
            holders_.resize(holders_.size() + function.registers.size() +
                            function.variables.size());
        }
    }

    void run() {
        for_instructions(&FloatFinder::note_uses);
        std::vector<Holder*> pending;
        for (Holder& holder : holders_) {
            if (holder.is_float) pending.push_back(&holder);
        }
        if (pending.empty()) return;
        while (!pending.empty()) {
            const Holder& holder = *pending.back();
            pending.pop_back();
            for (Holder* copy : holder.copies) {
                if (copy->is_float || copy->has_other_use) continue;
                copy->is_float = true;
                pending.push_back(copy);
            }
        }
        for_instructions(&FloatFinder::retype);
        for (size_t f = 0; f < first_.size(); ++f) {
            size_t next = first_[f];
            for (Register& reg : module_.functions[f].registers) {
                // ptxas refuses a register that is declared a float in an integer instruction.
                const Holder& holder = holders_[next++];
                if (holder.is_float && !holder.has_other_use) reg.type = float_for_bits(reg.type);
            }
        }
    }

private:
    /// A register or a param variable.
    struct Holder {
        bool is_float = false, has_other_use = false;
        std::vector<Holder*> copies;
    };

    void for_instructions(void (FloatFinder::*visit)(Instruction&)) {
        for (function_ = 0; function_ < first_.size(); ++function_) {
            for (Instruction& instruction : module_.functions[function_].body)
                (this->*visit)(instruction);
        }
    }

    Type type_of(const Operand& reg) const {
        return module_.functions[function_].registers[reg.index].type;
    }

    /// Null unless the operand is an untyped register.
    Holder* untyped(const Operand& operand) {
        const bool is_untyped = operand.is_reg() && float_for_bits(type_of(operand)) != Type::none;
        return is_untyped ? &holders_[first_[function_] + operand.index] : nullptr;
    }

    /// Null unless the variable is a scalar parameter.
    Holder* parameter(size_t function, uint32_t index) {
        const Function& owner = module_.functions[function];
        const Variable& variable = owner.variables[index];
        if (variable.space != Space::param || variable.is_array) return nullptr;
        return &holders_[first_[function] + owner.registers.size() + index];
    }

    static void link(Holder* a, Holder* b) {
        if (!a || !b) return;
        a->copies.push_back(b);
        b->copies.push_back(a);
    }

    /// Notes that an instruction takes the operand as a value of this type.
    void note(const Operand& operand, Type type) {
        for (const Operand& element : operand.elements) note(element, type);
        Holder* holder = untyped(operand);
        if (!holder) return;
        if (!operand.address && type == float_for_bits(type_of(operand))) {
            holder->is_float = true;
        } else if (operand.address || type != type_of(operand)) {
            holder->has_other_use = true;
        }
    }

    void note_uses(Instruction& instruction) {
        const Op op = instruction.op;
        const std::vector<Operand>& operands = instruction.operands;
        if (op == Op::call) return link_call(instruction);
        if (op == Op::mov || op == Op::selp || op == Op::ld || op == Op::st)
            return note_copy(instruction);
        const bool computes = op <= Op::tanh || op == Op::set || op == Op::setp ||
                              op == Op::testp || op == Op::cvt || op == Op::atom || op == Op::red ||
                              op == Op::tex || op == Op::tld4;
        for (size_t i = 0; i < operands.size(); ++i) {
            const Type type = i == 0 ? instruction.type : instruction.source_type;
            note(operands[i], computes && is_float(type) ? type : Type::none);
        }
    }

    void note_copy(const Instruction& copy) {
        Type type = copy.type;
        const bool is_untyped = float_for_bits(type) != Type::none;
        Holder* previous = nullptr;
        for (const Operand& operand : copy.operands) {
            if (is_untyped && operand.kind == Operand::Kind::immediate &&
                is_float(operand.literal)) {
                type = float_for_bits(copy.type);
            }
            if (!is_untyped || copy.elements > 1 || (operand.address && operand.is_reg())) continue;
            const bool is_variable = operand.address && operand.kind == Operand::Kind::variable;
            Holder* holder = is_variable ? parameter(function_, operand.index) : untyped(operand);
            if (operand.is_reg() && type_of(operand) != copy.type) continue;
            link(previous, holder);
            if (holder) previous = holder;
        }
        for (const Operand& operand : copy.operands) {
            // The parts that a move packs or unpacks may be of any type.
            const bool is_parts = copy.op == Op::mov && is_untyped && !operand.elements.empty();
            if (!is_parts) note(operand, type);
        }
    }

    void link_call(const Instruction& call) {
        const Operand& callee = call.operands[1];
        if (callee.is_reg()) return note(callee, Type::none);
        const auto link_list = [&](const Operand& given, const std::vector<uint32_t>& formals) {
            for (size_t i = 0; i < std::min(given.elements.size(), formals.size()); ++i) {
                link(parameter(function_, given.elements[i].index),
                     parameter(callee.index, formals[i]));
            }
        };
        link_list(call.operands[0], module_.functions[callee.index].results);
        link_list(call.operands[2], module_.functions[callee.index].parameters);
    }

    /// A copy of an integer literal stays as it is: a pass may change a NaN's bits, and -1 is one.
    void retype(Instruction& copy) {
        const Type type = float_for_bits(copy.type);
        if (type == Type::none || !copy.text.ends_with(name_of(copy.type))) return;
        bool has_float = false;
        for (const Operand* value : copied_values(copy)) {
            const Holder* holder = untyped(*value);
            const bool fits = holder ? type_of(*value) == copy.type &&
                                           (holder->is_float || !holder->has_other_use)
                              : value->is_reg() ? type_of(*value) == type
                                                : value->literal == type;
            if (!fits) return;
            has_float = has_float || (holder && holder->is_float);
        }
        if (!has_float) return;
        copy.text[copy.text.size() - 3] = 'f';
        copy.type = copy.source_type = type;
    }

    Module& module_;
    std::vector<Holder> holders_;  ///< For each function, its registers and then its variables.
    std::vector<size_t> first_;    ///< By function, into `holders_`.
    size_t function_ = 0;
};

}  // namespace

void recover_float_types(Module& module) {
    FloatFinder(module).run();
}

}  // namespace nancast::ptx
