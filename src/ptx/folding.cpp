#include "ptx/folding.h"

#include "ptx/parser/data.h"
#include "ptx/semantics/numbers.h"

namespace nancast::ptx {
namespace {

double exact_value(Op op, double x) {
    // clang-format off
    switch (op) {
        case Op::div:
        case Op::rcp: return 1 / x;
        case Op::sqrt: return std::sqrt(x);
        case Op::rsqrt: return 1 / std::sqrt(x);
        case Op::sin: return std::sin(x);
        case Op::cos: return std::cos(x);
        case Op::lg2: return std::log2(x);
        case Op::ex2: return std::exp2(x);
        default: return NAN;
    }
    // clang-format on
}

}  // namespace

std::optional<Operand> literal_behind(const Function& function, const Definitions& definitions,
                                      uint32_t reader, const Operand& operand) {
    constexpr int most_moves = 8;
    const Operand* value = &operand;
    for (int moves = 0; moves < most_moves && value->is_reg(); ++moves) {
        reader = definitions.only_writer(reader, value->index);
        if (reader == no_index) return std::nullopt;
        const Instruction& move = function.body[reader];
        if (move.op != Op::mov || move.is_guarded() || move.operands.size() != 2 ||
            !move.operands[0].is_reg())
            return std::nullopt;
        value = &move.operands[1];
    }
    return value->kind == Operand::Kind::immediate ? std::optional(*value) : std::nullopt;
}

void fold_approximations(Function& function) {
    const ControlFlow flow(function);
    const Definitions definitions(function, flow);
    for (uint32_t i = 0; i < function.body.size(); ++i) {
        Instruction& instruction = function.body[i];
        if (!is_approximate(instruction) || instruction.type != Type::f32 ||
            instruction.operands.size() < 2)
            continue;
        const std::optional<Operand> literal =
            literal_behind(function, definitions, i, instruction.operands.back());
        if (!literal) continue;
        const auto x = from_bits<float>(literal_bits(*literal, Type::f32));
        const auto result = static_cast<float>(exact_value(instruction.op, x));
        // An instruction that makes a NaN or an Inf is left alone, so that a report can name it.
        if (!std::isnormal(x) || !std::isnormal(result)) continue;
        instruction.operands.back() = Operand::immediate(bits_of(result), Type::f32);
        const char* product = instruction.has(Flag::ftz) ? "mul.ftz.f32" : "mul.f32";
        static_cast<Opcode&>(instruction) = Opcode(instruction.op == Op::div ? product : "mov.f32");
    }
}

}  // namespace nancast::ptx
