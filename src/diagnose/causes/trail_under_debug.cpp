// Whether the optimised build's origin is the one that the user wrote.
#include <algorithm>

#include "base/error.h"
#include "diagnose/causes/trail.h"
#include "diagnose/replay/counterpart.h"
#include "ptx/watch/unwritten_rules.h"

namespace nancast {
namespace {

/// The trails to the same end under -G: to the same output, or to a use on the same line.
std::vector<Trail> trails_under_debug(Replayer& replayer, const Trail& own) {
    const Replay& debug = replayer.debug(own.replay->element);
    const std::vector<EventId>& outputs = debug.history.outputs;
    std::vector<EventId> ends;
    if (!own.reaches_output()) {
        for (const auto* uses : {&debug.history.swallows, &debug.history.last_decisions}) {
            for (const EventId end : *uses) {
                if (debug.same_line(end, *own.replay, own.end)) ends.push_back(end);
            }
        }
        const auto is_another = [&](EventId end) {
            return debug.operation(end) != own.replay->operation(own.end);
        };
        if (!std::ranges::all_of(ends, is_another)) std::erase_if(ends, is_another);
    } else if (outputs.size() == own.replay->history.outputs.size()) {
        ends = {outputs[own.replay->event(own.end).detail]};
    }
    const auto carries = [&](const Input& input) { return input.carries(own.test); };
    std::vector<Trail> trails;
    for (const EventId end : ends) {
        for (const EventId id : debug.carriers(end, own.test)) {
            if (id != end && std::ranges::none_of(debug.inputs(id), carries)) {
                trails.push_back({&debug, id, end, own.test});
            }
        }
    }
    return trails;
}

/// The NaN literal behind a math call's result, if there is one. The function may return it, or
/// the optimiser may have put it in the place of an argument.
std::optional<EventId> literal_in_call(const Replay& replay, EventId id) {
    while (replay.is_call(id) && replay.event(id).kind != Event::Kind::literal) {
        const std::span sources = std::span(replay.event(id).sources).first(replay.event(id).count);
        const auto nan = std::ranges::find_if(
            sources, [&](EventId source) { return replay.value(source).is_nan(); });
        if (nan == sources.end()) return std::nullopt;
        id = *nan;
    }
    return replay.event(id).kind == Event::Kind::literal ? std::optional(id) : std::nullopt;
}

/// For a NaN literal to which the -G build has no trail.
Conclusion from_folded_unwritten(Replayer& replayer, const Trail& own, EventId literal) {
    const Replay &replay = *own.replay, &debug = replayer.debug(replay.element);
    const auto is_nan = [&](EventId output) { return debug.value(output).is_nan(); };
    const bool has_other_nan = std::ranges::any_of(debug.history.outputs, is_nan);
    if (!own.is_nan() || !ptx::unwritten::may_be_folded(replay.event(literal), has_other_nan)) {
        return {};
    }
    return inferred(
        look_under_debug(replayer, replay, own.first_users()),
        fmt::format(
            "No instruction makes this NaN: the compiler saw that the value is undefined, and "
            "put the literal {} in its place. Under -G, or as a volatile, an unwritten element "
            "holds whatever was in memory, and the NaN seems to vanish.",
            replay.value(literal).hex()));
}

/// Whether the origin's line has such an operation under -G too, but on other values. It is then no
/// copy of another line's, and only rounding has moved the fault to it.
bool has_own_place(const Trail& own, const Replay& debug) {
    const Replay& replay = *own.replay;
    const auto is_constant = [](const Input& input) { return input.event == ptx::plain_literal; };
    if (std::ranges::all_of(replay.inputs(own.origin), is_constant)) return false;
    bool has_operation = false;
    for (const EventId id : debug.events_on_line(*replay.build, replay.context(own.origin))) {
        if (!debug.is_computed(id) || debug.operation(id) != replay.operation(own.origin)) continue;
        if (computes_alike(replay, own.origin, debug, id)) return false;
        has_operation = true;
    }
    return has_operation;
}

/// Why the optimised build's origin is not to be believed where the -G build has `theirs`; empty if
/// it is.
std::string doubt_about(const Trail& own, const Trail& theirs) {
    const Replay &replay = *own.replay, &debug = *theirs.replay;
    const auto is_from_their_call = [&](const Input& input) {
        return replay.context(input.event).call == debug.context(theirs.origin).call &&
               replay.same_line(input.event, debug, theirs.origin);
    };
    const std::string source = "; the line and the operands are from the -G build.";
    if (own.starts_with(Event::Kind::literal) ||
        (own.is_made_of_bits() && !theirs.is_made_of_bits())) {
        return fmt::format("The optimised code has this {} as a literal{}", own.noun(), source);
    }
    if (!replay.context(own.origin).blames_user && debug.context(theirs.origin).blames_user) {
        return "The optimised code has no line of yours for this operation" + source;
    }
    if (debug.is_call(theirs.origin) && !replay.is_call(own.origin) &&
        std::ranges::any_of(replay.inputs(own.origin), is_from_their_call)) {
        return "The compiler fused the end of this call with the operation after it" + source;
    }
    if (!computes_alike(replay, own.origin, debug, theirs.origin) || has_own_place(own, debug))
        return "";
    const std::vector<CodeLine> stack = replay.stack(own.origin);
    return fmt::format("The compiler merged this operation into line {}{}",
                       stack.empty() ? 0 : stack[0].line, source);
}

}  // namespace

Conclusion judge_trail(Replayer& replayer, const Trail& own) {
    const Replay& replay = *own.replay;
    const std::optional<EventId> literal =
        own.is_made_of_bits() ? own.origin : literal_in_call(replay, own.origin);
    const bool needs_debug =
        literal ? replay.subject.has_users_code() && !replay.outside_value(*literal)
                : replayer.consults_debug && !replay.build->module().is_debug() && own.is_made();
    if (!needs_debug) return as_seen(replayer, own);

    const std::vector<Trail> trails = trails_under_debug(replayer, own);
    for (const Trail& theirs : trails) {
        const Replay& debug = *theirs.replay;
        if (!debug.same_line(theirs.origin, replay, own.origin) ||
            theirs.is_made() != own.is_made())
            continue;
        if (own.is_made_of_bits() && theirs.is_made_of_bits()) return as_seen(replayer, own);
        if (!own.is_made() && theirs.starts_with(Event::Kind::literal))
            return as_seen(replayer, own);
        const bool is_same_call = replay.is_call(own.origin) && (trails.size() == 1 || literal) &&
                                  replay.operation(own.origin) == debug.operation(theirs.origin);
        if (is_same_call || computes_alike(replay, own.origin, debug, theirs.origin)) {
            return as_seen(replayer, own, theirs.origin);
        }
    }
    for (const Trail& theirs : trails) {
        const std::string doubt = doubt_about(own, theirs);
        if (!doubt.empty()) return inferred(as_seen(replayer, theirs), doubt);
    }
    if (literal) {
        Conclusion folded = from_folded_unwritten(replayer, own, *literal);
        // The user's own literal would be there under -G too.
        const bool is_colour = own.reaches_output() && replay.subject.picture_size();
        if (folded.finding || (!own.is_made() && is_colour)) return folded;
    }
    return as_seen(replayer, own);
}

}  // namespace nancast
