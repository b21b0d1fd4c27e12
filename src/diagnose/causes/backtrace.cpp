// From the operation that made a NaN or an Inf back to its cause, with each step put into words.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/error.h"
#include "diagnose/causes/causes.h"

namespace nancast {
namespace {

struct Description {
    std::string summary;
    std::string fix;
};

/// How a result came to be Inf or zero, or what fusing did to it.
struct Remark {
    std::string text;  ///< Empty for an ordinary result.
    std::string variant_note;
    int weight = 0;  ///< Of several ways to one zero, the heaviest is shown.
};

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

/// For an operation that made a NaN of numbers.
Description describe_invalid(const Link& link) {
    const std::vector<Number>& operands = link.operands;
    const auto infinities = std::ranges::count_if(operands, &Number::is_inf);
    const bool has_zero = std::ranges::any_of(operands, &Number::is_zero);
    const bool is_negative = !operands.empty() && operands[0].value() < 0;
    const std::string& name = link.operation;
    const std::string divisor_fix =
        "Test for zero before dividing or normalising. "
        "If the zero is only an underflow, scale first.";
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

/// Whether an operation that made an Inf of finite numbers did so by a zero, and not by overflow.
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

class Backtrace {
public:
    Backtrace(Replayer& replayer, const Replay& replay) : replayer_(replayer), replay_(replay) {}

    Conclusion from_operation(EventId origin) {
        const Link link = replayer_.link(replay_, origin);
        Finding finding = finding_at(replay_, origin, link);
        read_origin(finding, origin);
        for (EventId at = culprit_of(origin, true); at != ptx::unknown_value;
             at = culprit_of(at, false)) {
            if (replay_.event(at).kind == Event::Kind::unwritten) {
                Conclusion conclusion = look_under_debug(replayer_, replay_, origin);
                if (conclusion.finding) {
                    conclusion.finding->chain.push_back(link);
                    return conclusion;
                }
            }
            if (!replay_.is_computed(at)) {
                add_input(finding, origin, at);
                break;
            }
            // A cast from an integer has nothing to show.
            if (replay_.inputs(at).empty()) break;
            finding.chain.insert(finding.chain.begin(), remarked(finding, at));
            if (replay_.context(at).kind == ptx::FileKind::user) continue;
            for (const Input& input : replay_.inputs(at)) add_input(finding, origin, input.event);
        }
        return {finding, true};
    }

private:
    void read_origin(Finding& finding, EventId origin) {
        Link& link = finding.chain[0];
        if (replay_.result(origin).is_nan()) {
            Description description = describe_invalid(link);
            finding.summary = std::move(description.summary);
            finding.fix = std::move(description.fix);
            if (replay_.scope.variant.fast_intrinsics && link.operation.starts_with("pow")) {
                finding.notes.emplace_back(
                    "With fast-intrinsics=on, which fast-math sets, powf(x, y) is "
                    "exp2(y * log2(x)): NaN for any negative x, even when y is a whole number.");
            }
        } else if (divides_by_zero(link, replay_.instruction(origin))) {
            finding.cause = Cause::divide_by_zero;
            const bool divides = link.operation == "div" || link.operation == "rcp";
            finding.summary =
                (divides ? "a division by zero" : link.operation + " of zero") + " makes Inf";
            finding.fix = "Test for zero first, or keep the value away from zero.";
        } else {
            finding.cause = Cause::overflow;
            finding.summary = link.operation + " overflows to Inf";
            finding.fix = "Scale the values down, limit them, or compute in double.";
        }
    }

    Link remarked(Finding& finding, EventId id) {
        Link link = replayer_.link(replay_, id);
        const Remark remark = remark_on(link, replay_.instruction(id));
        link.remark = remark.text;
        if (!remark.variant_note.empty() &&
            std::ranges::count(finding.notes, remark.variant_note) == 0) {
            finding.notes.push_back(remark.variant_note);
        }
        return link;
    }

    /// The built-in code is right for every good input, so there the data file takes the blame.
    void add_input(Finding& finding, EventId origin, EventId id) {
        const std::optional<NamedInput> input = replay_.outside_value(id);
        if (!input || finding.input) return;
        const bool is_at_fault =
            input->origin && replay_.context(origin).kind != ptx::FileKind::user;
        if (!is_at_fault && replay_.result(id).value() != 0 && !replay_.result(id).is_inf()) return;
        if (is_at_fault) blame_input(finding, *input);
        finding.chain.insert(finding.chain.begin(), Link::saying(input->description));
    }

    /// The earlier event to show next: the one that made an Inf or a zero that this one needed.
    /// Failing that, the origin's first argument is shown, since it was outside the domain.
    EventId culprit_of(EventId id, bool is_origin) {
        std::vector<Input> inputs = replay_.inputs(id);
        std::erase_if(inputs, [](const Input& input) { return input.event <= ptx::plain_literal; });
        const Number result = replay_.result(id);
        for (const Input& input : inputs) {
            if (input.value.is_unwritten) return input.event;
        }
        if (!result.is_nan() && !result.is_inf()) return ptx::unknown_value;
        for (const Input& input : inputs) {
            if (input.value.is_inf()) return replay_.maker(input.event, &Number::is_inf);
        }
        // The last zero is the divisor.
        for (auto input = inputs.rbegin(); input != inputs.rend(); ++input) {
            if (input->value.is_zero()) return zero_maker(input->event);
        }
        return is_origin && !inputs.empty() ? inputs[0].event : ptx::unknown_value;
    }

    EventId zero_maker(EventId zero) {
        const auto weight = [&](EventId id) {
            if (replay_.event(id).kind == Event::Kind::unwritten) return 4;
            if (!replay_.is_computed(id)) return 1;
            return remark_on(replayer_.link(replay_, id), replay_.instruction(id)).weight;
        };
        constexpr size_t most_weighed = 200;
        std::vector<EventId> found = replay_.carriers(zero, &Number::is_zero);
        std::ranges::reverse(found);
        found.resize(std::min(found.size(), most_weighed));
        return *std::ranges::max_element(found, {}, weight);
    }

    Replayer& replayer_;
    const Replay& replay_;
};

}  // namespace

Conclusion trace_back(Replayer& replayer, const Replay& replay, EventId origin) {
    return Backtrace(replayer, replay).from_operation(origin);
}

}  // namespace nancast
