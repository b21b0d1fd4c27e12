#include <algorithm>

#include "diagnose/causes/arithmetic.h"
#include "diagnose/causes/causes.h"

namespace nancast {
namespace {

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
