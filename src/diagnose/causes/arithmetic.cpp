#include "diagnose/causes/arithmetic.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace nancast {
namespace {

bool names_any(const Link& link, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) {
        return link.operation.find(part) != std::string::npos;
    });
}

bool is_subnormal(const Number& number) {
    return !number.is_double && number.value() != 0 && std::abs(number.value()) < FLT_MIN;
}

Remark remark_on_fusing(const Link& link) {
    const double a = link.operands[0].value(), b = link.operands[1].value();
    const double product = link.result->is_double ? a * b : static_cast<float>(a * b);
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
    const bool cancels = names_any(link, {"add", "sub", "fma"}) && !is_product &&
                         std::ranges::none_of(operands, &Number::is_zero);
    return cancels ? Remark{"cancels to zero", "", 1} : Remark{};
}

}  // namespace

Description describe_invalid(const Link& link) {
    const std::vector<Number>& operands = link.operands;
    const auto infinities = std::ranges::count_if(operands, &Number::is_inf);
    const bool has_zero = std::ranges::any_of(operands, &Number::is_zero);
    const bool is_negative = !operands.empty() && operands[0].value() < 0;
    const std::string& name = link.operation;
    const std::string divisor_fix =
        "Test for zero before dividing or normalising. If the zero is only an underflow, scale "
        "first.";
    const std::string infinity_fix =
        "Mend the Inf where it is made: guard the division, or scale down.";
    if (names_any(link, {"sqrt"}) && is_negative) {
        return {name + " of a negative number makes NaN",
                "If only rounding makes it negative, clamp it: sqrtf(fmaxf(x, 0.0f)). Else test it "
                "first."};
    }
    if (names_any(link, {"acos", "asin"}) && !name.ends_with("h") && !name.ends_with("hf")) {
        return {name + " of a number outside -1..1 makes NaN",
                "The dot product of unit vectors can round to just over 1. Clamp it: "
                "fminf(fmaxf(x, -1.0f), 1.0f)."};
    }
    if (names_any(link, {"pow"}) && is_negative) {
        return {name + " of a negative base makes NaN",
                "Clamp the base with fmaxf(x, 0.0f); for a whole power, multiply instead."};
    }
    if (names_any(link, {"log", "lg2"}) && is_negative) {
        return {name + " of a negative number makes NaN", "Test or clamp the argument first."};
    }
    if (names_any(link, {"div"}) && infinities == 0) return {"0 / 0 makes NaN", divisor_fix};
    if (names_any(link, {"div"})) return {"Inf / Inf makes NaN", infinity_fix};
    if (names_any(link, {"mul", "fma"}) && has_zero && infinities > 0) {
        return {"0 * Inf makes NaN", infinity_fix};
    }
    if (names_any(link, {"add", "sub", "fma"})) return {"Inf - Inf makes NaN", infinity_fix};
    if (infinities > 0) return {name + " of Inf makes NaN", infinity_fix};
    return {name + " makes NaN of arguments outside its domain",
            "Test or clamp the arguments first."};
}

bool divides_by_zero(const Link& link, const ptx::Instruction& instruction) {
    const auto counts_as_zero = [&](const Number& number) {
        return number.is_zero() || (instruction.has(ptx::Flag::ftz) && is_subnormal(number));
    };
    return names_any(link, {"div", "rcp", "rsqrt", "log", "lg2", "pow", "gamma"}) &&
           std::ranges::any_of(link.operands, counts_as_zero);
}

Remark remark_on(const Link& link, const ptx::Instruction& instruction) {
    if (!link.result) return {};
    if (link.result->is_inf() && std::ranges::none_of(link.operands, &Number::is_inf)) {
        return {divides_by_zero(link, instruction) ? "divides by zero" : "overflows", "", 2};
    }
    if (link.result->is_zero()) {
        if (Remark remark = remark_on_zero(link, instruction); remark.weight > 1) return remark;
    }
    if (link.operation == "fma" && link.operands.size() == 3) {
        if (Remark remark = remark_on_fusing(link); remark.weight > 0) return remark;
    }
    return link.result->is_zero() ? remark_on_zero(link, instruction) : Remark{};
}

}  // namespace nancast
