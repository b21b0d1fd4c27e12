// From a NaN or an Inf in the image, or a swallowed NaN, to the event that made it.
#include <fmt/core.h>

#include <algorithm>

#include "diagnose/causes/causes.h"
#include "diagnose/causes/inputs.h"
#include "diagnose/causes/walk.h"

namespace nancast {
namespace {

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
    Verdict verdict = trace_back(replays, debug, *maker);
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
            verdict = trace_back(replays, replay, origin);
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
