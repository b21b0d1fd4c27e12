#include "diagnose/causes/trail.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "ptx/watch/unwritten_rules.h"

namespace nancast {
namespace {

Conclusion from_input(const Trail& trail, const NamedInput& input) {
    const Replay& replay = *trail.replay;
    EventId user = trail.first_users();
    // A library's kernel has no line of the user's.
    if (input.address && !replay.context(user).blames_user) user = trail.origin;
    Finding finding = finding_at(replay, user, Link::saying(input.description, replay.stack(user)));
    blame_input(finding, input);
    finding.chain[0].address = input.address;
    finding.chain[0].reads_special_value = true;
    // Where the built-in code read it, the line would mean nothing to the user.
    if (finding.input && replay.context(trail.origin).kind != ptx::FileKind::user)
        finding.chain[0].stack.clear();
    return {finding, true};
}

Conclusion from_literal(const Trail& trail) {
    const Replay& replay = *trail.replay;
    // A NaN that the user wrote, and then tested for, is a sentinel.
    if (!trail.reaches_output() && replay.event(trail.end).kind != Event::Kind::handover)
        return {std::nullopt, true};
    const char* const end = !trail.reaches_output()         ? "is used"
                            : replay.subject.picture_size() ? "reaches the image"
                                                            : "reaches an output";
    // Only the -G build tells a constant of the user's from one of the optimiser's.
    const bool is_written = replay.subject.has_users_code();
    const std::string test = "If it stands for \"no value\", test for it before it is used.";
    Conclusion conclusion = from_input(
        trail,
        {fmt::format("{} {} {}", trail.is_nan() ? "a NaN" : "an Inf",
                     is_written ? "written in the code" : "that is a constant of the compiled code",
                     end),
         {replay.value(trail.origin)},
         std::nullopt,
         is_written ? test
                    : test + " If you wrote none, look for a variable that was never written: the "
                             "optimiser makes such a constant of it."});
    conclusion.finding->operation = "literal";
    return conclusion;
}

}  // namespace

EventId Trail::first_users() const {
    std::set<EventId> reached{origin};
    const auto is_reached = [&](const Input& input) {
        return (input.value.*test)() && reached.contains(input.event);
    };
    for (const EventId id : replay->carriers(end, test)) {
        if (id != origin && std::ranges::none_of(replay->inputs(id), is_reached)) continue;
        if (replay->context(id).blames_user) return id;
        reached.insert(id);
    }
    return end;
}

Conclusion as_seen(Replayer& replayer, const Trail& trail, std::optional<EventId> counterpart) {
    const Replay& replay = *trail.replay;
    Conclusion conclusion;
    if (trail.is_made()) {
        conclusion = trace_back(replayer, replay, trail.origin, counterpart);
    } else if (const std::optional<NamedInput> input = replay.outside_value(trail.origin)) {
        conclusion = from_input(trail, *input);
    } else if (trail.starts_with(Event::Kind::literal)) {
        conclusion = from_literal(trail);
    } else if (trail.starts_with(Event::Kind::unwritten)) {
        return look_under_debug(replayer, replay, trail.first_users());
    }
    if (conclusion.finding) {
        conclusion.finding->is_only_copied =
            trail.reaches_output() && !ptx::unwritten::uses_memory(replay.instruction(trail.end)) &&
            std::ranges::none_of(replay.carriers(trail.end, trail.test), [&](EventId id) {
                return replay.is_computed(id) && !replay.is_on_integers(id);
            });
        std::ranges::move(crossings(replay, trail.origin, trail.end, trail.test),
                          std::back_inserter(conclusion.finding->chain));
    }
    return conclusion;
}

Conclusion inferred(Conclusion conclusion, std::string why) {
    if (!conclusion.finding) return conclusion;
    conclusion.finding->inferred = true;
    conclusion.finding->notes.push_back(std::move(why));
    // Other elements may owe the same instruction's value to another line.
    conclusion.is_confirmed = conclusion.finding->cause == Cause::uninitialised;
    return conclusion;
}

}  // namespace nancast
