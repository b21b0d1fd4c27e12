#include "diagnose/causes/wording.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/error.h"

namespace nancast {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
}

/// "log" for `logf`, and "div" for a division.
std::string_view plain_name(const Computation& step) {
    return step.math ? step.math->name : step.link.operation;
}

bool is_subnormal(const Number& number) {
    return number.type == ptx::Type::f32 && number.value() != 0 &&
           std::abs(number.value()) < FLT_MIN;
}

bool counts_as_zero(const Computation& step, const Number& number) {
    const bool may_flush = step.math != nullptr || step.instruction.has(ptx::Flag::ftz);
    return number.is_zero() || (may_flush && is_subnormal(number));
}

bool divides(const Computation& step) {
    return is_one_of(step.link.operation, {"div", "rcp"});
}

/// Whether a step that made an Inf of finite numbers did so exactly, and not by overflow.
bool is_at_pole(const Computation& step) {
    using enum ptx::MathFunction::Poles;
    const std::vector<Number>& operands = step.link.operands;
    if (step.math == nullptr) {
        return is_one_of(step.link.operation, {"div", "rcp", "rsqrt", "lg2"}) &&
               counts_as_zero(step, operands.back());
    }
    const auto first = std::ranges::find_if(operands, ptx::is_float, &Number::type);
    if (step.math->poles == none || first == operands.end()) return step.math->poles == all;
    const bool flushes = step.instruction.has(ptx::Flag::ftz) && is_subnormal(*first);
    return step.math->poles == all || first->is_zero() || flushes ||
           (step.math->poles == not_positive && first->value() < 0);
}

std::string infinity_fix(const Computation& step) {
    if (!is_at_pole(step)) {
        return step.link.result && size_of(step.link.result->type) == 2
                   ? "Scale the values down, limit them, or compute in float."
               : step.link.result && step.link.result->type == ptx::Type::f64
                   ? "Scale the values down, or limit them."
                   : "Scale the values down, limit them, or compute in double.";
    }
    return divides(step)
               ? "Test the divisor for zero first, or keep it away from zero."
               : fmt::format("Test the argument of {} first, or keep it away from that value.",
                             step.link.operation);
}

Remark remark_on_fusing(const Link& link) {
    const double a = link.operands[0].value(), b = link.operands[1].value();
    const double product = link.result->type == ptx::Type::f64 ? a * b : static_cast<float>(a * b);
    const double apart = product + link.operands[2].value(), fused = link.result->value();
    if (!std::isfinite(fused) || ((apart > 0) == (fused > 0) && (apart < 0) == (fused < 0)))
        return {};
    return {fmt::format("with the product rounded first, this would be {:g}", apart),
            "The compiler fuses a multiply and an add into one fma, which rounds once, so products "
            "that are equal no longer cancel. Nothing is fused with fmad=off or under -G.",
            3};
}

Remark remark_on_zero(const Link& link, const ptx::Instruction& instruction) {
    const std::vector<Number>& operands = link.operands;
    const bool flushes = instruction.has(ptx::Flag::ftz);
    const bool is_product =
        link.operation == "mul" ||
        (link.operation == "fma" && operands.size() == 3 && operands[2].is_zero());
    const double exact =
        is_product && operands.size() > 1 ? operands[0].value() * operands[1].value() : 0;
    if (flushes &&
        (std::abs(exact) >= FLT_TRUE_MIN || std::ranges::any_of(operands, is_subnormal))) {
        return {"too small for a normal float, and flushed to zero",
                "With ftz=on, which fast-math sets, a float below 1.2e-38 becomes zero.", 3};
    }
    if (exact != 0) return {"underflows to zero", "", 2};
    const bool cancels = is_one_of(link.operation, {"add", "sub", "fma"}) && !is_product &&
                         std::ranges::none_of(operands, &Number::is_zero);
    return cancels ? Remark{"cancels to zero", "", 1} : Remark{};
}

struct Description {
    std::string summary;
    std::string fix{};
};

/// For a step that made a NaN of numbers.
Description describe_invalid(const Computation& step) {
    const std::vector<Number>& operands = step.link.operands;
    const std::string& name = step.link.operation;
    const std::string_view plain = plain_name(step);
    const auto infinities = std::ranges::count_if(operands, &Number::is_inf);
    const bool is_negative = !operands.empty() && operands[0].value() < 0;
    const auto is_zero = [&](size_t index) {
        return index < operands.size() && counts_as_zero(step, operands[index]);
    };

    const char* const f = !operands.empty() && operands[0].type == ptx::Type::f64 ? "" : "f";

    if (plain == "rsqrt" && is_negative) {
        return {
            name + " of a negative number makes NaN",
            fmt::format("If only rounding makes it negative, clamp it above 0, where it is Inf: "
                        "rsqrt{0}(fmax{0}(x, 1e-30{0})). Else test it first.",
                        f)};
    }
    if (plain == "sqrt" && is_negative) {
        return {name + " of a negative number makes NaN",
                fmt::format(
                    "If only rounding makes it negative, clamp it: sqrt{0}(fmax{0}(x, 0.0{0})). "
                    "Else test it first.",
                    f)};
    }
    if (is_one_of(plain, {"acos", "asin"})) {
        return {name + " of a number outside -1..1 makes NaN",
                fmt::format("If only rounding takes it past 1, clamp it: "
                            "fmin{0}(fmax{0}(x, -1.0{0}), 1.0{0}). Else test it first.",
                            f)};
    }
    if (plain == "pow" && is_negative) {
        return {
            name + " of a negative base makes NaN",
            fmt::format(
                "Clamp the base with fmax{0}(x, 0.0{0}); for a whole power, multiply instead.", f)};
    }
    if (is_one_of(plain, {"log", "log2", "log10", "lg2"}) && is_negative) {
        return {name + " of a negative number makes NaN", "Test or clamp the argument first."};
    }
    if (plain == "div" && is_zero(0) && is_zero(1))
        return {"0 / 0 makes NaN", "Test the divisor for zero first."};
    if (plain == "div" && infinities == 2) return {"Inf / Inf makes NaN"};
    if (is_one_of(plain, {"mul", "fma"}) &&
        ((is_zero(0) && operands[1].is_inf()) || (is_zero(1) && operands[0].is_inf()))) {
        return {"0 * Inf makes NaN"};
    }
    if (is_one_of(plain, {"add", "sub", "fma"})) return {"Inf - Inf makes NaN"};
    if (infinities > 0) return {name + " of Inf makes NaN"};
    return {name + " makes NaN of arguments outside its domain",
            "Test or clamp the arguments first."};
}

}  // namespace

Remark remark_on(const Computation& step) {
    const Link& link = step.link;
    if (!link.result || !is_float(link.result->type)) return {};
    if (link.result->is_inf() && std::ranges::none_of(link.operands, &Number::is_inf)) {
        const char* const text = !is_at_pole(step) ? "overflows"
                                 : divides(step)   ? "divides by zero"
                                                   : "has a pole there";
        return {text, "", 2, infinity_fix(step)};
    }
    if (link.result->is_zero()) {
        if (Remark remark = remark_on_zero(link, step.instruction); remark.weight > 1)
            return remark;
    }
    if (link.operation == "fma" && link.operands.size() == 3 && size_of(link.result->type) > 2) {
        if (Remark remark = remark_on_fusing(link); remark.weight > 0) return remark;
    }
    return link.result->is_zero() ? remark_on_zero(link, step.instruction) : Remark{};
}

void describe_origin(Finding& finding, const Computation& step, const Number& made) {
    const std::string& name = step.link.operation;
    if (step.math == nullptr && !is_float(step.instruction.type)) {
        finding.summary = fmt::format("an integer's bits are used as a float, and are {}",
                                      made.is_nan() ? "NaN" : "Inf");
        finding.fix = "Check the bits of the exponent, or convert the integer's value with a cast.";
    } else if (made.is_nan()) {
        Description description = describe_invalid(step);
        finding.summary = std::move(description.summary);
        finding.fix = std::move(description.fix);
    } else if (is_at_pole(step)) {
        const bool is_of_zero =
            !step.link.operands.empty() && counts_as_zero(step, step.link.operands[0]);
        finding.cause = Cause::divide_by_zero;
        finding.summary = (divides(step) ? "a division by zero"
                                         : name + (is_of_zero ? " of zero" : " at a pole")) +
                          " makes Inf";
        finding.fix = infinity_fix(step);
    } else {
        finding.cause = Cause::overflow;
        // Without its arguments, a pole can't be told from an overflow.
        finding.inferred = step.link.operands.empty() && step.math != nullptr &&
                           step.math->poles != ptx::MathFunction::Poles::none;
        finding.summary = name + " overflows to Inf";
        finding.fix = infinity_fix(step);
    }
}

}  // namespace nancast
