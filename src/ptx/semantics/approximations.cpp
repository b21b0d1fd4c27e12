#include <cfloat>
#include <numbers>

#include "ptx/semantics/numbers.h"

namespace nancast::ptx {
namespace {

float narrowed(double x) {
    return static_cast<float>(x);
}

/// The hardware takes its angle in turns, as a float, so a large one loses its phase.
double reduced_angle(float x) {
    const float turns = rounded(
        Rounding::zero, [](float a) { return a * 0.15915494F; }, x);
    return 2 * std::numbers::pi * (static_cast<double>(turns) - std::nearbyint(turns));
}

/// A product with the reciprocal. div.full scales a huge divisor first; div.approx gives 0 for it.
float quotient(const Opcode& opcode, float a, float b) {
    const bool ftz = opcode.has(Flag::ftz);
    float scale = 1;
    if (opcode.has(Flag::full) && std::abs(b) > 0x1p126F) scale = 0.25F;
    if (!ftz && std::abs(b) < FLT_MIN) scale = 0x1p24F;
    return (ftz ? flushed(a * scale) : a * scale) * flushed(1 / (b * scale));
}

std::optional<float> approximate_float(const Opcode& opcode, float a, float b) {
    const double x = a;
    // clang-format off
    switch (opcode.op) {
        case Op::div: return quotient(opcode, a, b);
        case Op::rcp: return 1 / a;
        case Op::sqrt: return std::sqrt(a);
        case Op::rsqrt: return narrowed(1 / std::sqrt(x));
        case Op::sin: return narrowed(std::sin(reduced_angle(flushed(a))));
        case Op::cos: return narrowed(std::cos(reduced_angle(a)));
        case Op::lg2: return narrowed(std::log2(x));
        case Op::ex2: return narrowed(std::exp2(x));
        case Op::tanh: return narrowed(std::tanh(x));
        default: return std::nullopt;
    }
    // clang-format on
}

/// With .ftz these read and write only a double's upper half.
std::optional<Results> approximate_double(const Opcode& opcode, uint64_t bits) {
    if (opcode.op != Op::rcp && opcode.op != Op::rsqrt) return std::nullopt;
    const auto compute = [&](double x) { return opcode.op == Op::rcp ? 1 / x : 1 / std::sqrt(x); };
    if (!opcode.has(Flag::ftz)) return Results{bits_of(compute(from_bits<double>(bits)))};
    const auto upper_half = [](uint64_t whole) {
        const auto x = from_bits<double>(whole >> 32 << 32);
        return std::abs(x) < DBL_MIN ? std::copysign(0.0, x) : x;
    };
    const double result = compute(upper_half(bits));
    if (std::isnan(result)) return Results{uint64_t{computed_nan} << 32};
    return Results{bits_of(upper_half(bits_of(result)))};
}

}  // namespace

std::optional<Results> evaluate_approximate(const Opcode& opcode, const Sources& sources) {
    if (opcode.type == Type::f64) return approximate_double(opcode, sources[0]);
    if (opcode.type != Type::f32) return std::nullopt;
    const auto flush = [&](float x) { return opcode.has(Flag::ftz) ? flushed(x) : x; };
    const auto result = approximate_float(opcode, flush(from_bits<float>(sources[0])),
                                          flush(from_bits<float>(sources[1])));
    if (!result) return std::nullopt;
    return Results{bits_of(canonical(flush(*result)))};
}

}  // namespace nancast::ptx
