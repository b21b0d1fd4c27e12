// From a NaN or an Inf among the outputs, or a swallowed NaN, to the event that made it.
#include <fmt/core.h>

#include <algorithm>

#include "base/demangle.h"
#include "base/error.h"
#include "diagnose/causes/causes.h"
#include "ptx/watch/unwritten_rules.h"

namespace nancast {
namespace {

/// The first of the user's events that the value flowed through on its way to `end`.
EventId first_users(const Replay& replay, EventId origin, EventId end, NumberTest test) {
    for (const EventId id : replay.carriers(end, test)) {
        const bool follows =
            id == origin || std::ranges::count(replay.carriers(id, test), origin) > 0;
        if (follows && replay.context(id).blames_user) return id;
    }
    return end;
}

/// What makes a NaN or an Inf in the -G build, where the optimised one has it as `literal`. `user`
/// is the first of the user's events that had it, and `last` is where it ended.
std::optional<EventId> maker_under_debug(const Replay& debug, const Replay& replay, EventId literal,
                                         EventId user, EventId last, NumberTest test) {
    const std::vector<EventId>& outputs = debug.history.outputs;
    std::vector<EventId> ends = outputs;
    ends.insert(ends.end(), debug.history.swallows.begin(), debug.history.swallows.end());
    for (const EventId end : ends) {
        for (const EventId id : debug.carriers(end, test)) {
            if ((debug.result(id).*test)() &&
                (debug.same_line(id, replay, literal) || debug.same_line(id, replay, user))) {
                return debug.maker(id, test);
            }
        }
    }
    // The optimiser may have moved the literal to a line that only passes it on.
    const Event& end = replay.event(last);
    const bool has_same_output = end.kind == Event::Kind::output && end.detail < outputs.size() &&
                                 (debug.result(outputs[end.detail]).*test)();
    return has_same_output ? std::optional(debug.maker(outputs[end.detail], test)) : std::nullopt;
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

/// A NaN or an Inf that no instruction made. Gives a finding if the compiler put it there.
Conclusion judge_literal(Replayer& replayer, const Replay& replay, EventId literal, EventId user,
                         EventId last, NumberTest test) {
    if (!replay.subject.has_users_code()) return {};
    const bool is_nan = test == &Number::is_nan;
    const Replay& debug = replayer.debug(replay.element);
    const std::optional<EventId> maker =
        maker_under_debug(debug, replay, literal, user, last, test);
    using ptx::unwritten::UnderDebug;
    const UnderDebug evidence = maker && is_arithmetic(debug, *maker) ? UnderDebug::computes_it
                                : maker                               ? UnderDebug::has_it_too
                                : has_nan_output(debug)               ? UnderDebug::has_other_nan
                                                                      : UnderDebug::has_no_nan;
    if (is_nan && ptx::unwritten::may_be_folded(replay.event(literal), evidence)) {
        Conclusion conclusion = look_under_debug(replayer, replay, user);
        if (conclusion.finding) {
            conclusion.finding->notes.push_back(fmt::format(
                "No instruction makes this NaN: the compiler saw that the value is undefined, and "
                "put the literal {} in its place. Under -G, or as a volatile, an unwritten element "
                "holds whatever was in memory, and the NaN seems to vanish.",
                replay.result(literal).hex()));
            return conclusion;
        }
    }
    if (!maker || !is_arithmetic(debug, *maker)) return {};
    Conclusion conclusion = trace_back(replayer, debug, *maker);
    conclusion.finding->notes.push_back(fmt::format(
        "The optimised code has this {} as a literal; the operands are from the -G build.",
        is_nan ? "NaN" : "Inf"));
    return conclusion;
}

/// For a NaN or an Inf that no arithmetic made: one that came in, or that is a literal.
Conclusion judge_given(Replayer& replayer, const Replay& replay, EventId origin, EventId end,
                       NumberTest test) {
    const bool is_nan = test == &Number::is_nan;
    const EventId user = first_users(replay, origin, end, test);
    const std::optional<NamedInput> input = replay.outside_value(origin);
    if (!input) {
        Conclusion folded = judge_literal(replayer, replay, origin, user, end, test);
        if (folded.finding) return folded;
        // A NaN that the user wrote, and then tested for, is a sentinel.
        if (replay.event(end).kind != Event::Kind::output) return {std::nullopt, true};
    }
    const NamedInput value = input.value_or(
        NamedInput{fmt::format("{} written in the code reaches {}", is_nan ? "a NaN" : "an Inf",
                               replay.subject.picture_size() ? "the image" : "an output"),
                   {replay.result(origin)},
                   std::nullopt,
                   "If it stands for \"no value\", test for it before it is used."});
    Finding finding = finding_at(replay, user, Link::saying(value.description, replay.stack(user)));
    blame_input(finding, value);
    if (!input) finding.operation = "literal";
    if (finding.input) finding.chain[0].stack.clear();
    return {finding, true};
}

Conclusion judge_computed(Replayer& replayer, const Replay& replay, EventId origin, EventId end,
                          NumberTest test) {
    const std::optional<EventId> literal = literal_in_call(replay, origin);
    if (literal && test == &Number::is_nan) {
        Conclusion folded = judge_literal(replayer, replay, *literal, origin, end, test);
        if (folded.finding && folded.finding->cause != Cause::invalid_operation) return folded;
    }
    return trace_back(replayer, replay, origin);
}

/// `end` is the output that the value reached, or the operation that swallowed it.
Conclusion judge_origin(Replayer& replayer, const Replay& replay, EventId origin, EventId end,
                        NumberTest test) {
    const auto judge =
        is_arithmetic(replay, origin) && origin != end ? judge_computed : judge_given;
    Conclusion conclusion = judge(replayer, replay, origin, end, test);
    if (!conclusion.finding) return conclusion;
    Finding& finding = *conclusion.finding;
    finding.hidden = replay.event(end).kind != Event::Kind::output;
    if (finding.hidden) {
        finding.chain.emplace_back(replayer.link(replay, end)).remark = "swallows the NaN";
        finding.symptom = Symptom::hidden;
    } else {
        finding.chain.push_back(
            Link::saying(replay.output_name(end) + " is " + replay.result(end).decimal()));
        finding.symptom = test == &Number::is_nan ? Symptom::nan : Symptom::inf;
    }
    return conclusion;
}

bool meets(const Replay& replay, EventId id, NumberTest test) {
    return std::ranges::any_of(replay.inputs(id), test, &Input::value);
}

}  // namespace

void set_example(Finding& finding, const Subject& subject, const Scope& scope, size_t element) {
    const Thread thread = subject.thread_of(scope, element);
    finding.thread = thread;
    finding.pixel = subject.pixel_of(scope, element);
    finding.kernel =
        plain_function_name(subject.workload(scope, emulator()).launches[thread.launch].kernel);
}

void blame_input(Finding& finding, const NamedInput& input) {
    finding.cause = Cause::bad_input;
    finding.summary = input.description;
    finding.input = input.origin;
    finding.operands = input.values;
    finding.operation = input.origin ? input.origin->kind : "read";
    finding.fix = input.fix;
    finding.notes.insert(finding.notes.end(), input.notes.begin(), input.notes.end());
    if (input.origin) finding.where = {input.origin->file, input.origin->line, "", "", false};
}

Finding finding_at(const Replay& replay, EventId event, const Link& link) {
    Finding finding;
    if (!link.stack.empty()) finding.where = link.stack[0];
    finding.operation = link.operation;
    finding.operands = link.operands;
    set_example(finding, replay.subject, replay.scope, replay.element);
    finding.primitive = replay.primitive_at(event);
    finding.chain = {link};
    return finding;
}

Conclusion judge_nan(Replayer& replayer, const Suspicion& suspicion, bool hidden) {
    const Replay& replay = replayer.own(suspicion.element);
    const auto is_suspect = [&](EventId id) { return suspicion.names(replay, id); };
    for (const EventId end : hidden ? replay.history.swallows : replay.history.outputs) {
        if (!meets(replay, end, &Number::is_nan)) continue;
        const std::vector<EventId> path = replay.carriers(end, &Number::is_nan);
        const auto suspect = std::ranges::find_if(path, is_suspect);
        if (suspect == path.end()) continue;
        const EventId origin = replay.maker(*suspect, &Number::is_nan);
        return judge_origin(replayer, replay, origin, end, &Number::is_nan);
    }
    // The replay has no such NaN. It may have come from unwritten memory, which replay reads as
    // zeros and the GPU does not.
    Conclusion conclusion = look_under_debug(replayer, replay, ptx::unknown_value);
    if (conclusion.finding) {
        conclusion.finding->hidden = hidden;
        conclusion.finding->symptom = hidden ? Symptom::hidden : Symptom::nan;
    }
    return conclusion;
}

Conclusion judge_infinity(Replayer& replayer, size_t element) {
    const Replay& replay = replayer.own(element);
    for (const EventId end : replay.history.outputs) {
        if (!meets(replay, end, &Number::is_inf)) continue;
        return judge_origin(replayer, replay, replay.maker(end, &Number::is_inf), end,
                            &Number::is_inf);
    }
    return {};
}

}  // namespace nancast
