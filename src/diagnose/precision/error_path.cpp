#include "diagnose/precision/error_path.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.h"
#include "diagnose/causes/causes.h"

namespace nancast {
namespace {

using ptx::PrecisionStep;
using ptx::ShadowedValue;

double distance_of(const ShadowedValue& value) {
    return value.real == value.shadow ? 0 : std::abs(value.real - value.shadow);
}

/// The relative rounding of the type.
double epsilon_of(ptx::Type type) {
    return type == ptx::Type::f16 ? 0x1p-11 : type == ptx::Type::bf16 ? 0x1p-8 : 0x1p-24;
}

/// The decimal logarithm of its relative error. An overflow ranks above all else.
double error_level(const ShadowedValue& value) {
    constexpr double of_rounding = 0x1p-25, of_all = 1e3, of_overflow = 1e12;
    if (std::isinf(distance_of(value))) return std::log10(of_overflow);
    const double share = distance_of(value) / std::abs(value.shadow);
    return std::log10(share > of_rounding ? std::min(share, of_all) : of_rounding);
}

bool is_any_of(std::string_view name, std::initializer_list<std::string_view> starts) {
    if (name.starts_with("__")) name.remove_prefix(2);
    return std::ranges::any_of(starts,
                               [&](std::string_view start) { return name.starts_with(start); });
}

/// The steps that an error took, from the last back to the first.
class ErrorPath {
public:
    ErrorPath(const Shadowed& shadowed, const ShadowTrace& trace, const PrecisionStep& end)
        : shadowed_(shadowed),
          trace_(trace),
          end_(end),
          patched_(shadowed.build->patched(WatchPass::precision_trace)) {
        for (const PrecisionStep* step = &end; (step = maker_of(main_source(*step))) != nullptr;)
            steps_.push_back(step);
    }

    bool empty() const { return steps_.empty(); }

    /// Of the line and operation that raised the relative error most, over all of its turns.
    const PrecisionStep& origin() const {
        std::map<uint32_t, double> gains;
        for (const PrecisionStep* step : steps_) gains[step->suspect] += gain_of(*step);
        const auto& [suspect, total] =
            *std::ranges::max_element(gains, {}, &std::pair<const uint32_t, double>::second);
        const PrecisionStep* last = nullptr;
        for (const PrecisionStep* step : steps_) {
            if (step->suspect != suspect) continue;
            if (gain_of(*step) >= total / 2) return *step;
            if (last == nullptr) last = step;
        }
        return *last;
    }

    /// Back from `origin`, the first step whose own rounding outweighs the error that it is given.
    const PrecisionStep& rounding_behind(const PrecisionStep& origin) const {
        const auto rounds = [&](const PrecisionStep* step) {
            const ShadowedValue* source = main_source(*step);
            if (source == nullptr) return true;
            if (is_sum(*step)) return distance_of(step->result) > 2 * error_brought(*step, *source);
            return is_any_of(operation_of(*step), {"mul", "div", "cast"}) &&
                   error_level(step->result) > error_level(*source) + 0.3;
        };
        const auto found = std::find_if(std::ranges::find(steps_, &origin), steps_.end(), rounds);
        return found == steps_.end() ? *steps_.back() : **found;
    }

    /// Adding 2^23 rounds to a whole number, and a value less its own half is the rest of it.
    bool rounds_on_purpose(const PrecisionStep& origin) const {
        if (!is_sum(origin) || origin.source_count != 2) return false;
        for (size_t i = 0; i < 2; ++i) {
            const ShadowedValue *own = &origin.sources[i], &other = origin.sources[1 - i];
            const double size = std::abs(own->real);
            if (distance_of(*own) == 0 && (size == 0x1p23 || size == 0x1.8p23)) return true;
            for (const PrecisionStep* maker = nullptr;
                 (maker = maker_of(own)) != nullptr &&
                 is_any_of(operation_of(*maker), {"cast", "neg"});) {
                own = maker->sources.data();
                if (own->real == other.real && own->shadow == other.shadow) return true;
            }
        }
        return false;
    }

    /// A hash takes the fraction of a large multiple of a sine, or of another fraction.
    bool is_chaotic() const {
        constexpr double least_multiple = 30;
        const bool ends_in_floor =
            end_.kind == PrecisionStep::Kind::decision && end_.source_count == 1;
        double in_fraction = ends_in_floor ? distance_of(end_.sources[0]) : 0;
        for (const PrecisionStep* step : steps_) {
            const double error = distance_of(step->result);
            if (in_fraction > least_multiple * error &&
                (takes_fraction(*step) || is_any_of(operation_of(*step), {"sin", "cos", "tan"})))
                return true;
            if (takes_fraction(*step)) in_fraction = std::max(in_fraction, error);
        }
        std::set<uint32_t> seen;
        return std::ranges::any_of(steps_, [&](const PrecisionStep* step) {
            return seen.insert(step->location).second && is_marked(*step);
        });
    }

    /// An integer with more digits than its float had is wanted for its noise.
    bool makes_a_seed(const PrecisionStep& decision) const {
        const ShadowedValue& value = decision.sources[0];
        return operation_of(decision) == "cast" && std::abs(value.real) >= 0x1p23 &&
               error_level(value) < -6;
    }

    bool is_marked(const PrecisionStep& step) const {
        return std::ranges::any_of(link_of(step).stack, [](const CodeLine& line) {
            return line.text.find(chaos_mark) != std::string::npos;
        });
    }

    /// In digits. The rounding that any result of its type has is none.
    double gain_of(const PrecisionStep& step) const {
        const ShadowedValue* source = main_source(step);
        const double rounding = std::log10(epsilon_of(step.type));
        return std::max(error_level(step.result), rounding) -
               std::max(source != nullptr ? error_level(*source) : rounding, rounding);
    }

    bool is_sum(const PrecisionStep& step) const {
        return step.kind != PrecisionStep::Kind::operation ||
               is_any_of(operation_of(step), {"add", "sub", "fma", "mad"});
    }

    const std::string& operation_of(const PrecisionStep& step) const {
        return patched_->suspects.at(step.suspect)->operation;
    }

    bool takes_fraction(const PrecisionStep& step) const {
        if (is_any_of(operation_of(step), {"fmod", "remainder"})) return true;
        return is_any_of(operation_of(step), {"sub", "add", "fma"}) &&
               std::ranges::any_of(
                   std::span(step.sources).first(step.source_count),
                   [&](const ShadowedValue& source) {
                       const PrecisionStep* maker = maker_of(&source);
                       return maker != nullptr &&
                              (is_any_of(operation_of(*maker),
                                         {"floor", "trunc", "rint", "round"}) ||
                               (operation_of(*maker) == "cast" && !is_float(maker->source_type)));
                   });
    }

    Link link_of(const PrecisionStep& step) const {
        const Build& build = *shadowed_.build;
        const std::vector<ptx::Instruction>& body = build.module().functions[step.function].body;
        const ptx::Site site{
            step.function,
            uint32_t(std::ranges::find(body, step.location, &ptx::Instruction::location) -
                     body.begin())};
        Link link = Link::saying("", source_stack(build, source_, {&site, 1}));
        link.operation = operation_of(step);
        // A call's marks hold doubles, and always two arguments.
        const ptx::MathFunction* call = build.contexts.at(step.location).math;
        const bool is_marked_call = call != nullptr && step.type == ptx::Type::f64;
        const bool has_one =
            is_marked_call && !is_any_of(call->name, {"pow", "atan2", "fdim", "fmod", "hypot",
                                                      "rhypot", "nextafter", "remainder"});
        const auto shown = [&](double value, ptx::Type type) {
            return Number::nearest(value,
                                   is_marked_call && float(value) == value ? ptx::Type::f32 : type);
        };
        for (size_t i = 0; i < (has_one ? 1 : step.source_count); ++i) {
            link.operands.push_back(shown(step.sources[i].real, step.source_type));
            if (step.kind == PrecisionStep::Kind::decision)
                link.shadows.push_back(step.sources[i].shadow);
        }
        if (step.kind == PrecisionStep::Kind::operation) {
            link.result = shown(step.result.real, step.type);
            link.shadows = {step.result.shadow};
        }
        return link;
    }

private:
    const PrecisionStep* maker_of(const ShadowedValue* value) const {
        if (value == nullptr || value->step < ShadowedValue::first_step) return nullptr;
        return &trace_.steps[value->step - ShadowedValue::first_step];
    }

    /// Absolute for a sum, and else relative.
    double error_brought(const PrecisionStep& step, const ShadowedValue& source) const {
        const auto index = size_t(&source - step.sources.data());
        if (!is_sum(step)) return distance_of(source) / std::max(std::abs(source.shadow), 1e-300);
        const bool is_factor = step.source_count == 3 && index < 2;
        return distance_of(source) * (is_factor ? std::abs(step.sources[1 - index].shadow) : 1);
    }

    /// The one that brings the most error. Null if none brings any.
    const ShadowedValue* main_source(const PrecisionStep& step) const {
        const bool is_output = step.kind == PrecisionStep::Kind::output;
        const std::string_view name = is_output ? "" : std::string_view(operation_of(step));
        const ShadowedValue* main = nullptr;
        double most = 0;
        for (size_t i = 0; i < step.source_count; ++i) {
            const ShadowedValue& source = step.sources[i];
            const double brought = error_brought(step, source);
            // A min or a max passes one operand on, and drops the other's error.
            if ((name == "min" || name == "max") && source.real != step.result.real &&
                source.shadow != step.result.shadow)
                continue;
            if (brought > most) std::tie(main, most) = std::pair(&source, brought);
        }
        return main;
    }

    const Shadowed& shadowed_;
    const ShadowTrace& trace_;
    const PrecisionStep& end_;
    std::shared_ptr<const Build::Patched> patched_;
    std::vector<const PrecisionStep*> steps_;
    mutable SourceText source_{shadowed_.build->source()};
};

/// Gives the finding its chain, its line and its words.
void describe_loss(Finding& finding, const ErrorPath& path, const PrecisionStep& origin) {
    const auto blame = [&](const Link& link) {
        if (!link.stack.empty()) finding.where = link.stack[0];
        finding.operation = link.operation;
        finding.operands = link.operands;
    };
    blame(finding.chain.emplace_back(path.link_of(origin)));
    const ShadowedValue& result = origin.result;
    const bool is_half = size_of(origin.type) == 2;
    const double all_digits = -std::log10(epsilon_of(origin.type));
    const double lost = std::clamp(error_level(result) + all_digits, 0.0, all_digits);
    finding.digits_lost = std::round(10 * lost) / 10;
    std::string& remark = finding.chain[0].remark;
    remark = fmt::format("has lost {:.1f} of its {:.1f} digits", lost, all_digits);

    double largest = 0;
    for (size_t i = 0; i < origin.source_count; ++i)
        largest = std::max(largest, std::abs(origin.sources[i].real));
    const bool is_sum = path.is_sum(origin) && !path.takes_fraction(origin);
    const char* wider = is_half ? "float" : "double";
    if (std::isinf(result.real) || (result.real == 0 && !path.is_sum(origin))) {
        remark = std::isinf(result.real) ? "overflows" : "underflows";
        finding.summary = fmt::format("{} {} in {}, and the output is finite and wrong",
                                      finding.operation, remark, name_of(origin.type));
        finding.fix = fmt::format("Scale the values first, or compute this in {}.", wider);
        return;
    }
    const bool cancels =
        is_sum && path.gain_of(origin) > 1 && std::abs(result.shadow) < largest / 4;
    const PrecisionStep& rounding = path.rounding_behind(origin);
    if (rounding.suspect != origin.suspect && (cancels || !is_sum)) {
        finding.chain.insert(finding.chain.begin(), path.link_of(rounding));
        finding.chain[0].remark = "is rounded";
    }
    if (cancels) {
        finding.summary =
            "a difference of nearly equal numbers leaves mostly their rounding errors";
        finding.fix = fmt::format(
            "Rearrange it so that the large parts never meet, or compute its operands in {}.",
            wider);
    } else if (is_sum) {
        finding.summary =
            fmt::format("a sum in {} rounds away its small terms", name_of(origin.type));
        finding.fix = fmt::format("Keep the sum in {}, or add terms of like size first.", wider);
    } else {
        blame(finding.chain[0]);
        finding.summary =
            fmt::format("the rounding error of {} grows into the output", finding.operation);
        finding.fix = fmt::format("Keep this value small, or compute it and what follows in {}.",
                                  size_of(rounding.type) == 2 ? "float" : "double");
    }
    finding.fix +=
        fmt::format(" If the noise is meant, as in a hash, put `// {}` on the line.", chaos_mark);
}

std::string output_name(const Shadowed& shadowed, size_t number) {
    constexpr size_t colour_channels = 3;
    return shadowed.subject.picture_size() ? shadowed.subject.output_name(number % colour_channels)
                                           : "a value that the thread stores";
}

}  // namespace

LostPrecision find_lost_precision(const Shadowed& shadowed, ErrorBound bound, size_t element,
                                  uint32_t decision) {
    const ShadowTrace trace = shadowed.trace(element);
    if (!trace.is_whole) return {};
    ShadowTrace turned;
    const PrecisionStep* end = nullptr;
    if (decision != 0) {
        const auto own = std::ranges::find(trace.decisions, decision, &PrecisionStep::suspect);
        if (own == trace.decisions.end()) return {};
        end = *own;
        turned = shadowed.trace(element, decision);
        if (!turned.is_whole) return {};
    }

    // A decision is held only to what it moves by itself, so there both sides are shadows.
    const std::vector<const PrecisionStep*>& right = decision != 0 ? turned.outputs : trace.outputs;
    const bool has_other_outputs = right.size() != trace.outputs.size();
    LostPrecision lost;
    double worst = bound.tolerance;
    Link last = Link::saying(has_other_outputs ? "in higher precision the outputs are others" : "");
    for (size_t i = 0; i < right.size() && !has_other_outputs; ++i) {
        const ShadowedValue& value = trace.outputs[i]->result;
        // On a way that it would not have gone, a shadow may become NaN.
        const double got = decision != 0 && !std::isnan(value.shadow) ? value.shadow : value.real,
                     wanted = right[i]->result.shadow;
        if (!std::isfinite(value.real) || !(bound.share(got, wanted) > worst)) continue;
        worst = bound.share(got, wanted);
        lost.distance = std::abs(got - wanted);
        if (decision == 0) end = trace.outputs[i];
        last.remark =
            fmt::format("{} is {}, and in higher precision {:.7g}", output_name(shadowed, i),
                        Number::nearest(value.real, trace.outputs[i]->type).decimal(), wanted);
    }
    if (last.remark.empty()) return {};
    const ErrorPath path(shadowed, trace, *end);
    if (path.empty() || path.is_chaotic()) return {};
    if (decision != 0 && (path.is_marked(*end) || path.makes_a_seed(*end))) return {};

    const PrecisionStep& origin = path.origin();
    if (path.rounds_on_purpose(origin)) return {};
    Finding& finding = lost.finding.emplace();
    finding.cause = Cause::lost_precision;
    describe_loss(finding, path, origin);
    if (origin.thread != end->thread)
        finding.chain.back().thread = shadowed.subject.workload(shadowed.scope, emulator())
                                          .numbered_thread(origin.thread)
                                          .id.thread;
    if (decision != 0) {
        finding.chain.push_back(path.link_of(*end));
        finding.chain.back().remark = "goes the other way in higher precision";
    }
    finding.chain.push_back(last);
    set_example(finding, shadowed.subject, shadowed.scope, element);
    if (!trace.is_faithful) {
        finding.inferred = true;
        finding.notes.emplace_back(
            "These values are of the build with the shadow, whose bits differ here from the "
            "frame's.");
    }
    return lost;
}

}  // namespace nancast
