// From a NaN or an Inf among the outputs, or a swallowed NaN, to its trail and its finding.
#include <algorithm>

#include "diagnose/causes/trail.h"

namespace nancast {
namespace {

/// The link at which a NaN was swallowed; none if it turns out that it was not.
std::optional<Link> swallowing_link(Replayer& replayer, const Replay& replay, EventId end) {
    if (replay.event(end).kind == Event::Kind::handover) {
        Link link = Link::saying(replay.subject.handover_remark(), replay.stack(end));
        link.turns = replay.link(end).turns;
        return link;
    }
    std::optional<Link> link;
    if (!replay.is_call(end) || replay.build->module().is_debug()) {
        link = replayer.link(replay, end);
    } else {
        const Replay& debug = replayer.debug(replay.element);
        for (const EventId theirs : debug.history.swallows) {
            if (!link && debug.is_call(theirs) && debug.same_line(theirs, replay, end))
                link = debug.link(theirs);
        }
    }
    if (link) link->remark = "swallows the NaN";
    return link;
}

/// With the link at the trail's end, and the symptom.
Conclusion judge_to_end(Replayer& replayer, const Trail& trail) {
    const Replay& replay = *trail.replay;
    const std::optional<Link> last = trail.reaches_output()
                                         ? Link::saying(replay.output_name(trail.end) + " is " +
                                                        replay.value(trail.end).decimal())
                                         : swallowing_link(replayer, replay, trail.end);
    if (!last) return {};
    Conclusion conclusion = judge_trail(replayer, trail);
    if (std::optional<Finding>& finding = conclusion.finding) {
        finding->chain.push_back(*last);
        if (const Event& end = replay.event(trail.end); end.is_in_global_memory())
            finding->chain.back().address = end.memory.address;
        finding->hidden = !trail.reaches_output();
        finding->symptom = finding->hidden  ? Symptom::hidden
                           : trail.is_nan() ? Symptom::nan
                                            : Symptom::inf;
    }
    return conclusion;
}

/// For a replay that gave other bits than the device. It reads unwritten memory as zeros, and a GPU
/// does not.
Conclusion judge_unfaithful(Replayer& replayer, const Replay& replay, Symptom symptom) {
    Conclusion conclusion = look_under_debug(replayer, replay, ptx::unknown_value);
    if (!conclusion.finding || (conclusion.finding->hidden && symptom != Symptom::hidden))
        return {};
    conclusion.finding->hidden = symptom == Symptom::hidden;
    conclusion.finding->symptom = symptom;
    return inferred(std::move(conclusion),
                    "The device had other bits here than the replay, which has zeros for these.");
}

}  // namespace

Conclusion judge_operand(Replayer& replayer, const Replay& replay, EventId end, NumberTest test) {
    const Trail trail{&replay, replay.maker(end, test), end, test};
    return replay.build->untouched == Build::of(replayer.subject, replayer.scope)->untouched
               ? judge_trail(replayer, trail)
               : as_seen(replayer, trail);
}

Conclusion judge_nan(Replayer& replayer, const Suspicion& suspicion, bool hidden) {
    const Replay& replay = replayer.own(suspicion.element);
    if (!replay.is_faithful)
        return hidden ? judge_unfaithful(replayer, replay, Symptom::hidden) : Conclusion{};
    const auto is_suspect = [&](EventId id) { return suspicion.names(replay, id); };
    const auto has_bits = [&](EventId id) {
        return replay.is_computed(id) && replay.is_on_integers(id);
    };
    // Integer operations may have changed the payload, so where they ran the suspect is no guide.
    for (const bool by_suspect : {true, false}) {
        for (const EventId end : hidden ? replay.history.swallows : replay.history.outputs) {
            if (!replay.meets(end, &Number::is_nan)) continue;
            const std::vector<EventId> path = replay.carriers(end, &Number::is_nan);
            const auto start = by_suspect ? std::ranges::find_if(path, is_suspect)
                                          : std::ranges::find_if(path, has_bits);
            if (start == path.end()) continue;
            const EventId origin = replay.maker(*start, &Number::is_nan);
            Conclusion conclusion = judge_to_end(replayer, {&replay, origin, end, &Number::is_nan});
            if (!conclusion.finding && !conclusion.is_confirmed) continue;
            conclusion.is_confirmed = conclusion.is_confirmed && is_suspect(origin);
            return conclusion;
        }
    }
    return {};
}

std::vector<Conclusion> judge_outputs(Replayer& replayer, size_t element, Symptom symptom) {
    const Replay& replay = replayer.own(element);
    const NumberTest test = symptom == Symptom::nan ? &Number::is_nan : &Number::is_inf;
    std::vector<Conclusion> conclusions;
    if (!replay.is_faithful) conclusions.push_back(judge_unfaithful(replayer, replay, symptom));
    constexpr size_t most_judged = 8;
    for (const EventId end : replay.history.outputs) {
        if (replay.is_faithful && conclusions.size() < most_judged && replay.meets(end, test)) {
            conclusions.push_back(
                judge_to_end(replayer, {&replay, replay.maker(end, test), end, test}));
        }
    }
    std::erase_if(conclusions, [](const Conclusion& conclusion) { return !conclusion.finding; });
    return conclusions;
}

Conclusion judge_store(Replayer& replayer, size_t element, uint64_t address) {
    const Replay& replay = replayer.own(element);
    std::vector<EventId> ends = replay.history.outputs;
    const auto is_elsewhere = [&](EventId id) {
        return replay.event(id).memory.address != address;
    };
    const auto is_finite = [&](EventId id) { return std::isfinite(replay.value(id).value()); };
    if (std::ranges::all_of(ends, is_elsewhere)) {
        std::erase_if(ends, is_finite);
        if (ends.size() != 1) return {};
    } else {
        std::erase_if(ends, is_elsewhere);
    }
    const EventId end = ends.back();
    if (!replay.is_faithful || is_finite(end)) return {};
    const NumberTest test = replay.value(end).is_nan() ? &Number::is_nan : &Number::is_inf;
    return judge_to_end(replayer, {&replay, replay.maker(end, test), end, test});
}

}  // namespace nancast
