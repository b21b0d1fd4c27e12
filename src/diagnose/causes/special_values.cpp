// The causes of NaNs and Infs.
#include <fmt/core.h>

#include <algorithm>

#include "diagnose/causes/arithmetic.h"
#include "diagnose/causes/causes.h"
#include "diagnose/causes/inputs.h"
#include "diagnose/causes/walk.h"

namespace nancast {
namespace {

/// Builds a finding from the event that made a NaN or an Inf, back to where the trouble began.
class Backtrace {
public:
    Backtrace(Replays& replays, const Replay& replay) : replays_(replays), replay_(replay) {}

    Verdict from_operation(EventId origin) {
        const Link link = replays_.link(replay_, origin);
        Finding finding = finding_at(replay_, origin, link);
        read_origin(finding, origin);
        for (EventId at = culprit_of(origin, true); at != ptx::unknown_value;
             at = culprit_of(at, false)) {
            if (replay_.event(at).kind == Event::Kind::unwritten) {
                Verdict verdict = look_under_debug(replays_, replay_, origin);
                if (verdict.finding) verdict.finding->chain.push_back(link);
                if (verdict.finding) return verdict;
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
        return {finding, true, ""};
    }

private:
    void read_origin(Finding& finding, EventId origin) {
        Link& link = finding.chain[0];
        if (replay_.result(origin).is_nan()) {
            Reading reading = read_invalid(link);
            finding.summary = std::move(reading.summary);
            finding.fix = std::move(reading.fix);
            if (replay_.job.variant.fast_intrinsics && link.operation.starts_with("pow")) {
                finding.notes.emplace_back(
                    "With fast-intrinsics=on, which fast-math sets, powf(x, y) is exp2(y * "
                    "log2(x)): "
                    "NaN for any negative x, even when y is a whole number.");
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
        Link link = replays_.link(replay_, id);
        const Remark remark = remark_on(link, replay_.instruction(id));
        link.remark = remark.text;
        if (!remark.variant_note.empty() &&
            std::ranges::count(finding.notes, remark.variant_note) == 0) {
            finding.notes.push_back(remark.variant_note);
        }
        return link;
    }

    /// The built-in code is right for every good input, so there the mesh takes the blame.
    void add_input(Finding& finding, EventId origin, EventId id) {
        const std::optional<OutsideValue> input = outside_value(replay_, id);
        if (!input || finding.item) return;
        const bool is_at_fault = input->item && replay_.context(origin).kind != ptx::FileKind::user;
        if (!is_at_fault && replay_.result(id).value() != 0 && !replay_.result(id).is_inf()) return;
        if (is_at_fault) blame_input(finding, *input, replay_.job.model->mesh());
        finding.chain.insert(finding.chain.begin(), {"", {}, {}, input->description, {}});
    }

    /// The earlier event to show next: what made an Inf or a zero that this one needed, or, just
    /// behind the origin, an argument out of its domain.
    EventId culprit_of(EventId id, bool is_origin) {
        std::vector<Input> inputs = replay_.inputs(id);
        std::erase_if(inputs, [](const Input& input) { return input.event <= ptx::plain_literal; });
        const Number result = replay_.result(id);
        for (const Input& input : inputs) {
            if (input.value.is_unwritten) return input.event;
        }
        if (!result.is_nan() && !result.is_inf()) return ptx::unknown_value;
        for (const Input& input : inputs) {
            if (input.value.is_inf()) return makers(replay_, input.event, is_inf_number)[0];
        }
        // The last zero is the divisor.
        for (auto input = inputs.rbegin(); input != inputs.rend(); ++input) {
            if (is_zero_number(input->value)) return zero_maker(input->event);
        }
        return is_origin && !inputs.empty() ? inputs[0].event : ptx::unknown_value;
    }

    EventId zero_maker(EventId zero) {
        const auto weight = [&](EventId id) {
            if (replay_.event(id).kind == Event::Kind::unwritten) return 4;
            if (!replay_.is_computed(id)) return 1;
            return remark_on(replays_.link(replay_, id), replay_.instruction(id)).weight;
        };
        constexpr size_t most_weighed = 200;
        std::vector<EventId> found = carriers(replay_, zero, is_zero_number);
        std::ranges::reverse(found);
        found.resize(std::min(found.size(), most_weighed));
        return *std::ranges::max_element(found, {}, weight);
    }

    Replays& replays_;
    const Replay& replay_;
};

/// The first of the user's events that the value flowed through on its way to `end`.
EventId first_users(const Replay& replay, EventId origin, EventId end, NumberTest test) {
    for (const EventId id : carriers(replay, end, test)) {
        const bool follows =
            id == origin || std::ranges::count(carriers(replay, id, test), origin) > 0;
        if (follows && replay.context(id).blames_user) return id;
    }
    return end;
}

/// The -G build's own maker of a NaN on the line of either event.
std::optional<EventId> maker_under_debug(const Replay& debug, const Replay& replay, EventId literal,
                                         EventId user) {
    std::vector<EventId> ends = debug.history.outputs;
    ends.insert(ends.end(), debug.history.swallows.begin(), debug.history.swallows.end());
    for (const EventId end : ends) {
        for (const EventId id : carriers(debug, end, is_nan_number)) {
            if (debug.result(id).is_nan() &&
                (debug.same_line(id, replay, literal) || debug.same_line(id, replay, user))) {
                return makers(debug, id, is_nan_number)[0];
            }
        }
    }
    return std::nullopt;
}

bool is_arithmetic(const Replay& replay, EventId id) {
    return replay.is_computed(id) &&
           (ptx::is_real(replay.event(id).type) || !replay.context(id).call.empty());
}

bool has_nan_output(const Replay& replay) {
    return std::ranges::any_of(replay.history.outputs,
                               [&](EventId id) { return replay.result(id).is_nan(); });
}

/// The NaN literal behind a math call's result, if there is one. The function may return it, or
/// the optimiser may have put it in the place of an argument.
std::optional<EventId> literal_in_call(const Replay& replay, EventId id) {
    while (!replay.context(id).call.empty() && replay.event(id).kind != Event::Kind::literal) {
        const Event& event = replay.event(id);
        const auto* const end = event.sources.begin() + event.count;
        const auto* const nan = std::find_if(event.sources.begin(), end, [&](EventId source) {
            return replay.result(source).is_nan();
        });
        if (nan == end) return std::nullopt;
        id = *nan;
    }
    return replay.event(id).kind == Event::Kind::literal ? std::optional(id) : std::nullopt;
}

/// A NaN that no instruction made: the compiler put it there, or the user did.
Verdict judge_literal(Replays& replays, const Replay& replay, EventId literal, EventId user,
                      EventId last) {
    if (!replay.job.kernel) return {};
    const Replay& debug = replays.checking(replay.pixel);
    std::optional<EventId> maker = maker_under_debug(debug, replay, literal, user);
    // The optimiser may have moved the literal to a line that only passes it on.
    const std::vector<EventId>& outputs = debug.history.outputs;
    const Event& end = replay.event(last);
    if (!maker && end.kind == Event::Kind::output && end.detail < outputs.size() &&
        debug.result(outputs[end.detail]).is_nan()) {
        maker = makers(debug, outputs[end.detail], is_nan_number)[0];
    }
    const bool is_folded = is_folded_nan(replay.event(literal).result, replay.event(literal).type);
    // Further folding changes the bits, but one that the user wrote would be under -G too.
    if (maker ? is_folded && is_arithmetic(debug, *maker) : is_folded || !has_nan_output(debug)) {
        Verdict verdict = look_under_debug(replays, replay, user);
        if (verdict.finding) {
            verdict.finding->notes.push_back(
                fmt::format("No instruction makes this NaN: the compiler saw that the value is "
                            "undefined, and put "
                            "the literal {} in its place. Under -G, or as a volatile, an unwritten "
                            "element holds "
                            "whatever was in memory, and the NaN seems to vanish.",
                            replay.result(literal).hex()));
            return verdict;
        }
    }
    if (!maker || !is_arithmetic(debug, *maker)) return {};
    Verdict verdict = Backtrace(replays, debug).from_operation(*maker);
    verdict.finding->notes.emplace_back(
        "The optimised code has this NaN as a literal; the operands are from the -G build.");
    return verdict;
}

/// `end` is the output that the value reached, or the operation that swallowed it.
Verdict judge_origin(Replays& replays, const Replay& replay, EventId origin, EventId end,
                     NumberTest test) {
    const bool hidden = replay.event(end).kind != Event::Kind::output;
    Verdict verdict;
    if (is_arithmetic(replay, origin) && origin != end) {
        const std::optional<EventId> literal = literal_in_call(replay, origin);
        if (literal && test == is_nan_number) {
            verdict = judge_literal(replays, replay, *literal, origin, end);
        }
        if (!verdict.finding || verdict.finding->cause == Cause::invalid_operation) {
            verdict = Backtrace(replays, replay).from_operation(origin);
        }
    } else {
        const EventId user = first_users(replay, origin, end, test);
        const std::optional<OutsideValue> input = outside_value(replay, origin);
        if (!input && test == is_nan_number)
            verdict = judge_literal(replays, replay, origin, user, end);
        // A NaN that the user wrote, and then tested for, is a sentinel.
        if (!input && !verdict.finding && hidden) return {std::nullopt, true, ""};
        if (!verdict.finding) {
            const std::string what = test == is_nan_number ? "a NaN" : "an Inf";
            const OutsideValue value = input.value_or(OutsideValue{
                what + " written in the code reaches the image", {}, {replay.result(origin)}});
            Finding finding =
                finding_at(replay, user, {"", {}, {}, value.description, replay.stack(user)});
            blame_input(finding, value, replay.job.model->mesh());
            if (!input) finding.operation = "literal";
            if (!input)
                finding.fix = "If it stands for \"no value\", test for it before it is used.";
            if (finding.item) finding.chain[0].stack.clear();
            verdict = {finding, true, ""};
        }
    }
    Link last = replays.link(replay, end);
    if (hidden) {
        last.remark = "swallows the NaN";
    } else {
        constexpr const char* outputs[] = {"the pixel's red",  "the pixel's green",
                                           "the pixel's blue", "the hit's t",
                                           "the hit's u",      "the hit's v"};
        last = {"",
                {},
                {},
                fmt::format("{} is {}", outputs[replay.event(end).detail % 6],
                            replay.result(end).decimal()),
                {}};
    }
    verdict.finding->chain.push_back(std::move(last));
    verdict.finding->hidden = hidden;
    verdict.finding->flag = hidden ? flag::hidden : test == is_nan_number ? flag::nan : flag::inf;
    return verdict;
}

bool meets(const Replay& replay, EventId id, NumberTest test) {
    return std::ranges::any_of(replay.inputs(id), test, &Input::value);
}

}  // namespace

Finding finding_at(const Replay& replay, EventId event, const Link& link) {
    Finding finding;
    if (!link.stack.empty()) finding.where = link.stack[0];
    finding.operation = link.operation;
    finding.operands = link.operands;
    finding.example = replay.pixel;
    finding.triangle = replay.triangle_at(event);
    finding.chain = {link};
    return finding;
}

Verdict judge_nan(Replays& replays, const Suspicion& suspicion, bool hidden) {
    const Replay& replay = replays.own(suspicion.pixel);
    const auto is_suspect = [&](EventId id) {
        return suspicion.suspects.find(replay.build->module(), replay.instruction(id),
                                       replay.context(id)) == suspicion.number;
    };
    for (const EventId end : hidden ? replay.history.swallows : replay.history.outputs) {
        if (!meets(replay, end, is_nan_number)) continue;
        const std::vector<EventId> path = carriers(replay, end, is_nan_number);
        const auto suspect = std::ranges::find_if(path, is_suspect);
        if (suspect == path.end()) continue;
        const EventId origin = makers(replay, *suspect, is_nan_number)[0];
        return judge_origin(replays, replay, origin, end, is_nan_number);
    }
    // The GPU has other bits than replay's zeros in what was never written.
    Verdict verdict = look_under_debug(replays, replay, ptx::unknown_value);
    if (verdict.finding) {
        verdict.finding->hidden = hidden;
        verdict.finding->flag = hidden ? flag::hidden : flag::nan;
    }
    return verdict;
}

Verdict judge_infinity(Replays& replays, PixelPosition pixel) {
    const Replay& replay = replays.own(pixel);
    for (const EventId end : replay.history.outputs) {
        if (!meets(replay, end, is_inf_number)) continue;
        return judge_origin(replays, replay, makers(replay, end, is_inf_number)[0], end,
                            is_inf_number);
    }
    return {};
}

}  // namespace nancast
