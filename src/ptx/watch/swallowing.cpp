#include <algorithm>

#include "ptx/semantics/evaluate.h"
#include "ptx/watch/patcher.h"

namespace nancast::ptx {
namespace {

/// Whether the instruction has no effect but its one result.
bool is_pure(const Patcher& patcher, const Instruction& instruction) {
    return instruction.has_destination() && instruction.operands[0].is_reg() &&
           !instruction.is_guarded() &&
           !patcher.target.contexts.is_mark(patcher.original, instruction) &&
           (instruction.op == Op::mov || evaluate(instruction, {}).has_value());
}

bool is_logic(const Instruction& instruction) {
    return instruction.type == Type::pred &&
           (instruction.op == Op::and_ || instruction.op == Op::or_);
}

/// Whether another operand can make the instruction disregard `reg`.
bool may_disregard(const Instruction& instruction, uint32_t reg) {
    return is_logic(instruction) ||
           (instruction.op == Op::selp && instruction.operands[3] != Operand::reg(reg));
}

/// The sources that are registers of a real type, and that pass the test.
template <class Test>
std::vector<RealOperand> real_registers(const Patcher& patcher, const Instruction& instruction,
                                        Test test) {
    std::vector<RealOperand> values;
    for (const uint32_t reg : instruction.registers_read()) {
        const Type type = patcher.original.registers[reg].type;
        if (holds_blame(type) && (values.empty() || values[0].type == type) && test(reg)) {
            values.push_back({Operand::reg(reg), type});
        }
    }
    return values;
}

/// Whether it may turn a float into an integer's bits. Under -G a union or a pointer does that
/// through memory.
bool may_take_bits(const Patcher& patcher, const Instruction& instruction) {
    if (instruction.op == Op::st) return patcher.target.module.is_debug();
    if (instruction.op == Op::unknown || instruction.op >= Op::ld ||
        !instruction.has_destination() || is_float(instruction.source_type)) {
        return false;
    }
    const Operand& result = instruction.operands[0];
    return !result.is_reg() || !is_float(patcher.type_of(result));
}

/// The operands whose NaN the instruction may swallow. Replay decides whether it did.
std::vector<RealOperand> swallowed_operands(const Patcher& patcher,
                                            const Instruction& instruction) {
    const Context& context = patcher.context_of(instruction);
    if (patcher.target.contexts.marks_handover(patcher.original, instruction)) {
        return is_real(instruction.type) && context.blames_user ? possible_nans(instruction)
                                                                : std::vector<RealOperand>{};
    }
    if (context.call_may_hide()) {
        return real_registers(patcher, instruction, [&](uint32_t reg) {
            const uint32_t writer = patcher.definitions.only_writer(reg);
            return writer == no_index ||
                   !patcher.context_of(patcher.original.body[writer]).same_call(context);
        });
    }
    if (!context.may_hide()) return {};
    if (swallows_nan(instruction)) return possible_nans(instruction);
    if (!may_take_bits(patcher, instruction)) return {};
    return real_registers(patcher, instruction, [](uint32_t) { return true; });
}

}  // namespace

Swallowing::Swallowing(Patcher& patcher, bool defers)
    : patcher_(patcher),
      definitions_(patcher.definitions),
      defers_(defers && !patcher.target.module.is_debug()) {
    const std::vector<Instruction>& body = patcher.original.body;
    std::vector<const Instruction*> pending;
    for (const Instruction& instruction : body) {
        if (!patcher.context_of(instruction).math &&
            !swallowed_operands(patcher, instruction).empty())
            pending.push_back(&instruction);
    }
    while (!pending.empty()) {
        const Instruction& instruction = *pending.back();
        pending.pop_back();
        if (!is_deferred(instruction) || carried_.contains(instruction.operands[0].index)) continue;
        const uint32_t reg = instruction.operands[0].index;
        const Operand carrier = carried_[reg] = new_carrier();
        if (definitions_.may_be_unwritten(reg)) merge(carrier, {});
        for (const uint32_t reader : definitions_.readers(reg)) pending.push_back(&body[reader]);
    }
}

bool Swallowing::is_deferred(const Instruction& instruction) {
    if (!defers_ || !is_pure(patcher_, instruction)) return false;
    const uint32_t reg = instruction.operands[0].index;
    const uint32_t writer = definitions_.only_writer(reg);
    return writer != no_index && !is_surely_used(writer, reg);
}

bool Swallowing::is_surely_used(uint32_t writer, uint32_t reg) {
    const auto [known, is_new] = surely_used_.try_emplace(reg, true);
    if (!is_new) return known->second;
    return known->second = std::ranges::any_of(definitions_.readers(reg), [&](uint32_t reader) {
               const Instruction& use = patcher_.original.body[reader];
               return !may_disregard(use, reg) && definitions_.always_leads_to(writer, reader) &&
                      !is_deferred(use);
           });
}

Operand Swallowing::suspect_in(const Operand& operand) {
    const auto found = operand.is_reg() ? carried_.find(operand.index) : carried_.end();
    return found == carried_.end() ? number(0) : found->second;
}

/// The suspect behind the NaN among the values that the instruction swallows.
Operand Swallowing::find_suspect(const Instruction& instruction,
                                 std::span<const RealOperand> values) {
    patcher_.emit("mov.b32", {patcher_.word, patcher_.suspect_of(instruction)});
    read_blame(patcher_, values);
    return patcher_.word;
}

/// A new register, which has that suspect if `flag` says that there is a NaN, and else 0.
Operand Swallowing::deferred_suspect(const Instruction& instruction,
                                     std::span<const RealOperand> values) {
    Operand result = new_carrier();
    if (patcher_.is_screen()) {
        merge(result, {patcher_.flag});
        return result;
    }
    merge(result, {});
    patcher_.detour([&] { patcher_.emit("mov.b32", {result, find_suspect(instruction, values)}); });
    return result;
}

Operand Swallowing::new_carrier() {
    return patcher_.new_register(patcher_.is_screen() ? Type::pred : Type::b32);
}

void Swallowing::merge(const Operand& carrier, const std::vector<Operand>& suspects) {
    patcher_.emit(typed("mov", patcher_.type_of(carrier)),
                  {carrier, suspects.empty() ? number(0) : suspects[0]});
    for (size_t i = 1; i < suspects.size(); ++i)
        patcher_.emit(patcher_.is_screen() ? "or.pred" : "max.u32",
                      {carrier, carrier, suspects[i]});
}

/// A predicate that holds where there is a suspect.
Operand Swallowing::is_some(const Operand& suspect) {
    if (patcher_.is_screen() && suspect.is_reg()) return suspect;
    Operand result = patcher_.new_register(Type::pred);
    patcher_.emit("setp.ne.u32", {result, suspect, number(0)});
    return result;
}

std::vector<Operand> Swallowing::inherited_suspects(const Instruction& instruction) {
    const std::vector<Operand>& operands = instruction.operands;
    std::vector<Operand> suspects;
    const auto inherit_if = [&](const Operand& test, const Operand& source) {
        if (!suspect_in(source).is_reg()) return;
        merge(suspects.emplace_back(new_carrier()), {});
        patcher_.emit(typed("mov", patcher_.type_of(suspects.back())),
                      {suspects.back(), suspect_in(source)}, test);
    };
    const auto negation = [](Operand test) {
        test.negated = !test.negated;
        return test;
    };
    if (instruction.op == Op::selp) {
        inherit_if(operands[3], operands[1]);
        inherit_if(negation(operands[3]), operands[2]);
        if (suspect_in(operands[3]).is_reg()) suspects.push_back(suspect_in(operands[3]));
    } else if (is_logic(instruction) && operands[1].is_reg() && operands[2].is_reg()) {
        // A side's suspect is dropped where the other side has none and decides the result alone.
        for (const size_t side : {1U, 2U}) {
            if (!suspect_in(operands[side]).is_reg()) continue;
            const Operand& other = operands[3 - side];
            patcher_.emit("mov.pred", {patcher_.flag, is_some(suspect_in(other))});
            patcher_.emit("mov.pred", {patcher_.flag, number(1)},
                          instruction.op == Op::or_ ? negation(other) : other);
            inherit_if(patcher_.flag, operands[side]);
        }
    } else {
        for (const uint32_t reg : instruction.registers_read()) {
            if (carried_.contains(reg)) suspects.push_back(carried_[reg]);
        }
    }
    return suspects;
}

void Swallowing::before(const Instruction& instruction) {
    const Operand carrier =
        instruction.has_destination() ? suspect_in(instruction.operands[0]) : Operand{};
    std::vector<Operand> suspects = inherited_suspects(instruction);
    if (const auto values = swallowed_operands(patcher_, instruction); !values.empty()) {
        test_for_nan(patcher_, values);
        // A math call swallows a NaN by not using what it computed from it.
        if (carrier.is_reg() && !patcher_.context_of(instruction).math) {
            suspects.push_back(deferred_suspect(instruction, values));
        } else {
            patcher_.record_if_flag(RecordList::noted,
                                    [&] { return find_suspect(instruction, values); });
        }
    }
    if (carrier.is_reg()) return merge(carrier, suspects);
    for (const Operand& suspect : suspects) {
        patcher_.emit("mov.pred", {patcher_.flag, is_some(suspect)});
        patcher_.record_if_flag(RecordList::noted, [&] { return suspect; });
    }
}

}  // namespace nancast::ptx
