// The .approx instructions, as ptxas builds them around the special function unit.
#include <cfloat>

#include "ptx/semantics/interpolation.h"
#include "ptx/semantics/numbers.h"

namespace nancast::ptx {
namespace {

/// Multiplies by the reciprocal. div.full scales a huge divisor first, where div.approx gives 0.
float quotient(const Opcode& opcode, float a, float b) {
    const bool ftz = opcode.has(Flag::ftz);
    const bool scales_huge = opcode.has(Flag::full) || (opcode.op == Op::rcp && !ftz);
    float scale = std::abs(b) < FLT_MIN && !ftz ? 0x1p24F : 1;
    if (scales_huge && std::abs(b) > 0x1p126F) scale = 0.25F;
    const float reciprocal = unit_reciprocal(b * scale);
    a = ftz ? flushed(a * scale) : a * scale;
    return ftz && underflows(a, reciprocal, 0) ? std::copysign(0.0F, a * reciprocal)
                                               : a * reciprocal;
}

/// The unit takes an angle as a float number of turns, so the sine of a large angle is inaccurate.
float in_turns(float x) {
    return rounded(
        Rounding::zero, [](float a) { return a * 0.15915493667125702F; }, x);
}

std::optional<float> approximate_float(const Opcode& opcode, float a, float b) {
    const bool is_subnormal = std::fpclassify(a) == FP_SUBNORMAL;
    const float raised = is_subnormal ? a * 0x1p24F : a;
    // clang-format off
    switch (opcode.op) {
        case Op::div: return quotient(opcode, a, b);
        case Op::rcp: return quotient(opcode, 1, a);
        case Op::sqrt: return unit_root(raised) * (is_subnormal ? 0x1p-12F : 1);
        case Op::rsqrt: return unit_reciprocal_root(raised) * (is_subnormal ? 0x1p12F : 1);
        case Op::sin: return unit_sine(in_turns(a), false);
        case Op::cos: return unit_sine(in_turns(a), true);
        case Op::lg2: return unit_log2(raised) - (is_subnormal ? 24.0F : 0.0F);
        case Op::ex2: return a < -126 && !opcode.has(Flag::ftz) ? unit_exp2(a / 2) * unit_exp2(a / 2) : unit_exp2(a);
        case Op::tanh: return static_cast<float>(std::tanh(static_cast<double>(a)));
        default: return std::nullopt;
    }
    // clang-format on
}

/// The unit reads and writes only a double's upper half.
double upper_half(double x) {
    return std::abs(x) < DBL_MIN ? std::copysign(0.0, x)
                                 : from_bits<double>(bits_of(x) >> 32 << 32);
}

double coarse_double(Op op, double x) {
    x = upper_half(x);
    const int half = std::isnormal(x) ? std::ilogb(x) / 2 : 0;
    const auto scaled = static_cast<float>(std::ldexp(x, -2 * half));
    const double result = op == Op::rcp ? std::ldexp(double{unit_reciprocal(scaled)}, -2 * half)
                                        : std::ldexp(double{unit_reciprocal_root(scaled)}, -half);
    return std::isnan(result) ? from_bits<double>(uint64_t{computed_nan} << 32)
                              : upper_half(result);
}

/// One third-order step from the unit's estimate.
double refined_reciprocal_root(double x) {
    if (x <= 0 || !std::isfinite(x)) return 1 / std::sqrt(x);
    if (x < DBL_MIN) return refined_reciprocal_root(x * 0x1p54) * 0x1p27;
    const double estimate = coarse_double(Op::rsqrt, x);
    const double error = std::fma(x, -(estimate * estimate), 1);
    return std::fma(std::fma(error, 0.375, 0.5), estimate * error, estimate);
}

}  // namespace

std::optional<Results> evaluate_approximate(const Opcode& opcode, const Sources& sources) {
    const bool ftz = opcode.has(Flag::ftz);
    if (opcode.type == Type::f64 && (opcode.op == Op::rsqrt || (opcode.op == Op::rcp && ftz))) {
        const auto x = from_bits<double>(sources[0]);
        return Results{bits_of(ftz ? coarse_double(opcode.op, x) : refined_reciprocal_root(x))};
    }
    if (opcode.type != Type::f32) return std::nullopt;
    const auto flush = [&](float x) { return ftz ? flushed(x) : x; };
    const auto result = approximate_float(opcode, flush(from_bits<float>(sources[0])),
                                          flush(from_bits<float>(sources[1])));
    if (!result) return std::nullopt;
    return Results{bits_of(canonical(flush(*result)))};
}

}  // namespace nancast::ptx
