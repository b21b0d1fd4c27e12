#include "ptx/watch/patcher.h"

#include <algorithm>

namespace nancast::ptx {
namespace {

Operand halves(const Operand& low, const Operand& high) {
    return Operand::group(Operand::Kind::vector, {low, high});
}

void read_top_word(Patcher& patcher, const Operand& word, const RealOperand& value) {
    if (value.type == Type::f32) {
        patcher.emit("mov.b32", {word, value.operand});
    } else {
        patcher.emit("mov.b64", {halves(patcher.new_register(Type::b32), word), value.operand});
    }
}

/// A 16-bit number is tested by its bits, since older cards can't compare every kind.
void compare_with_inf(Patcher& patcher, const std::string& comparison, const RealOperand& value,
                      bool or_flag) {
    const Operand magnitude = patcher.new_register(Type::b16);
    const bool is_wider = value.operand.is_reg() && size_of(patcher.type_of(value.operand)) > 2;
    patcher.emit(is_wider ? "cvt.u16.u32" : "mov.b16", {magnitude, value.operand});
    patcher.emit("and.b16", {magnitude, magnitude, number(0x7fff)});
    std::vector<Operand> operands{patcher.flag, magnitude, number(infinity_bits(value.type))};
    if (or_flag) operands.push_back(patcher.flag);
    patcher.emit("setp." + comparison + (or_flag ? ".or.u16" : ".u16"), operands);
}

}  // namespace

std::vector<RealOperand> possible_nans(const Instruction& instruction) {
    std::vector<RealOperand> values;
    // The third source of a setp is a predicate.
    const bool compares = instruction.op == Op::setp || instruction.op == Op::set;
    for (size_t i = 1; i < (compares ? 3 : instruction.operands.size()); ++i) {
        const Operand& source = instruction.operands[i];
        if ((source.is_reg() || is_nan(source.value, source.literal)) &&
            std::ranges::count(values, source, &RealOperand::operand) == 0) {
            values.push_back({source, instruction.source_type});
        }
    }
    return values;
}

void for_each_output(Patcher& patcher, const Instruction& instruction,
                     const std::function<void(const RealOperand&)>& emit) {
    const Contexts& contexts = patcher.target.contexts;
    if (contexts.marks_output(patcher.original, instruction)) {
        emit({instruction.operands[0], Type::f32});
    } else if (contexts.may_store_output(patcher.original, instruction)) {
        patcher.only_if_global(instruction, [&] {
            for (const Operand& value : parts_of(instruction.written_value())) {
                if (value.is_reg() || is_nan(value.value, value.literal) ||
                    is_inf(value.value, value.literal)) {
                    emit({value, instruction.type});
                }
            }
        });
    }
}

void test_for_nan_or_inf(Patcher& patcher, const RealOperand& value) {
    if (!holds_blame(value.type)) return compare_with_inf(patcher, "ge", value, false);
    patcher.emit(typed("testp.finite", value.type), {patcher.flag, value.operand});
    patcher.emit("not.pred", {patcher.flag, patcher.flag});
}

void test_for_nan(Patcher& patcher, std::span<const RealOperand> values) {
    if (!holds_blame(values[0].type)) {
        for (const RealOperand& value : values) {
            compare_with_inf(patcher, "gt", value, &value != values.data());
        }
        return;
    }
    for (size_t i = 0; i < values.size(); i += 2) {
        std::vector<Operand> operands{patcher.flag, values[i].operand,
                                      values[std::min(i + 1, values.size() - 1)].operand};
        if (i > 0) operands.push_back(patcher.flag);
        patcher.emit(typed(i > 0 ? "setp.nan.or" : "setp.nan", values[i].type), operands);
    }
}

void read_blame(Patcher& patcher, std::span<const RealOperand> values) {
    Operand lowest;
    for (const RealOperand& value : values) {
        if (!value.operand.is_reg() || !holds_blame(value.type)) continue;
        const bool is_first = !lowest.is_reg();
        if (is_first) lowest = patcher.new_register(Type::b32);
        const Operand& word = patcher.spare;
        // The doubling drops the sign. Suspects count from 1, which comes out as 0.
        read_top_word(patcher, word, value);
        patcher.emit("mad.lo.u32", {is_first ? lowest : word, word, number(2),
                                    number(0U - 2 * (blame_pattern + 1))});
        if (!is_first) patcher.emit("min.u32", {lowest, lowest, word});
    }
    if (!lowest.is_reg()) return;
    patcher.emit("setp.lt.u32", {patcher.flag, lowest, number(0x1fffe)});
    patcher.emit("shr.u32", {patcher.word, lowest, number(1)}, patcher.flag);
    patcher.emit("add.u32", {patcher.word, patcher.word, number(1)}, patcher.flag);
}

void write_blame(Patcher& patcher, const RealOperand& nan) {
    const Operand& word = patcher.spare;
    read_top_word(patcher, word, nan);
    patcher.emit("and.b32", {word, word, number(0x80000000)});
    patcher.emit("or.b32", {word, word, number(blame_pattern)});
    patcher.emit("or.b32", {word, word, patcher.word});
    if (nan.type == Type::f32) {
        patcher.emit("mov.b32", {nan.operand, word});
    } else {
        patcher.emit("mov.b64", {nan.operand, halves(patcher.word, word)});
    }
}

Operand blamed_literal(uint64_t suspect, Type type) {
    const uint64_t word = blame_pattern | suspect;
    return Operand::immediate(type == Type::f64 ? word << 32 : word, type);
}

}  // namespace nancast::ptx
