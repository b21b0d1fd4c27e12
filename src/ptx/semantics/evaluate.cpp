#include "ptx/semantics/numbers.h"

namespace nancast::ptx {
namespace {

bool combines(const Opcode& opcode) {
    return opcode.has(Flag::and_) || opcode.has(Flag::or_) || opcode.has(Flag::xor_);
}

bool combined(const Opcode& opcode, bool outcome, bool other) {
    if (opcode.has(Flag::and_)) return outcome && other;
    if (opcode.has(Flag::or_)) return outcome || other;
    return opcode.has(Flag::xor_) ? outcome != other : outcome;
}

bool compare_bits(const Opcode& opcode, Compare compare, uint64_t a, uint64_t b) {
    const Type type = opcode.source_type;
    if (is_float(type)) {
        return holds(compare, real_value(opcode, type, a), real_value(opcode, type, b));
    }
    if (!is_signed(type)) return holds(compare, extend(a, type), extend(b, type));
    return holds(compare, from_bits<int64_t>(extend(a, type)), from_bits<int64_t>(extend(b, type)));
}

/// What `set` gives for true: 1.0, or else all bits.
uint64_t truth(Type type) {
    if (type == Type::f32) return bits_of(1.0F);
    return type == Type::f16 ? 0x3C00 : type == Type::bf16 ? 0x3F80 : ~0ULL;
}

std::optional<Results> evaluate_comparison(const Opcode& opcode, const Sources& sources) {
    if (opcode.compare == Compare::none) return std::nullopt;
    const bool outcome = compare_bits(opcode, opcode.compare, sources[0], sources[1]);
    const bool first = combined(opcode, outcome, sources[2] != 0);
    if (opcode.op == Op::set) return Results{first ? truth(opcode.type) : 0};
    return Results{first, combined(opcode, !outcome, sources[2] != 0)};
}

}  // namespace

std::optional<Results> evaluate(const Opcode& opcode, const Sources& sources) {
    if (opcode.has(Flag::unknown) || opcode.type == Type::none) return std::nullopt;
    if (is_packed(opcode.type) || is_packed(opcode.source_type)) return std::nullopt;
    switch (opcode.op) {
        case Op::mov:
            return Results{sources[0]};
        case Op::selp:
            return Results{sources[sources[2] != 0 ? 0 : 1]};
        case Op::slct:
            return Results{sources[compare_bits(opcode, Compare::ge, sources[2], 0) ? 0 : 1]};
        case Op::set:
        case Op::setp:
            return evaluate_comparison(opcode, sources);
        case Op::cvt:
            return evaluate_conversion(opcode, sources);
        default:
            if (is_approximate(opcode)) return evaluate_approximate(opcode, sources);
            return is_float(opcode.type) ? evaluate_float(opcode, sources)
                                         : evaluate_integer(opcode, sources);
    }
}

std::optional<uint64_t> reduce(const Opcode& opcode, uint64_t a, uint64_t b) {
    constexpr std::pair<Flag, Op> steps[] = {{Flag::add, Op::add}, {Flag::min, Op::min},
                                             {Flag::max, Op::max}, {Flag::and_, Op::and_},
                                             {Flag::or_, Op::or_}, {Flag::xor_, Op::xor_}};
    Opcode step;
    step.type = element_of(opcode.type);
    if (opcode.space != Space::shared && opcode.type == Type::f32) {
        step.flags = 1ULL << static_cast<int>(Flag::ftz);
    }
    for (const auto& [flag, op] : steps) {
        if (opcode.has(flag)) step.op = op;
    }
    const std::optional<Results> results = evaluate(step, {a, b});
    if (!results) return std::nullopt;
    if (!is_packed(opcode.type)) return results->first;
    return evaluate(step, {a >> 16, b >> 16}).value_or(Results()).first << 16 | results->first;
}

uint32_t source_count(const Opcode& opcode) {
    using enum Op;
    // clang-format off
    switch (opcode.op) {
        case abs: case neg: case rcp: case sqrt: case rsqrt: case sin: case cos: case lg2: case ex2:
        case tanh: case popc: case clz: case bfind: case brev: case not_: case cnot: case testp:
        case mov:
            return 1;
        case cvt:
            return is_packed(opcode.type) ? 2 : 1;
        case set: case setp:
            return combines(opcode) ? 3 : 2;
        case mad: case fma: case madc: case mad24: case sad: case dp4a: case bfe: case prmt:
        case dp2a: case fns: case shf: case selp: case slct:
            return 3;
        case bfi: case lop3:
            return 4;
        default:
            return 2;
    }
    // clang-format on
}

}  // namespace nancast::ptx
