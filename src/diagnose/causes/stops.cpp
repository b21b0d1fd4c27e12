// The causes that stop a kernel.
#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "diagnose/causes/causes.h"
#include "ptx/watch/unwritten_rules.h"

namespace nancast {
namespace {

using Events = std::set<EventId, std::greater<>>;

/// Adds the nearest of the events that these were computed from. Of an `and` or an `or` of
/// conditions, only those that decided it count.
void add_sources(const Replay& replay, Events& events) {
    constexpr size_t most = 1024;
    for (const EventId id : events) {
        const Event& event = replay.event(id);
        const bool combines = event.source_type == ptx::Type::pred && event.count == 2;
        for (size_t i = 0; i < event.count && events.size() < most; ++i) {
            if (!combines || event.operands[i] == event.result) events.insert(event.sources[i]);
        }
    }
}

/// What the clause that failed was computed from, the latest first.
Events behind_failure(const Replay& replay) {
    const auto compares = [&](EventId id) {
        return id > ptx::plain_literal && replay.event(id).source_type != ptx::Type::pred;
    };
    // Under -G, a branch has decided `a && b` before the last one, whose condition is then a
    // constant.
    const std::vector<EventId>& decisions = replay.history.last_decisions;
    for (auto decision = decisions.rbegin(); decision != decisions.rend(); ++decision) {
        Events events{*decision};
        add_sources(replay, events);
        if (std::ranges::any_of(events, compares)) return events;
    }
    return {};
}

/// The NaN or the Inf that the nearest of the events met.
std::optional<Finding> special_value_among(Replayer& replayer, const Replay& replay,
                                           const Events& events) {
    for (const NumberTest test : {&Number::is_nan, &Number::is_inf}) {
        for (const EventId id : events) {
            if (!replay.context(id).may_hide() || !replay.meets(id, test)) continue;
            std::optional<Finding> finding = judge_operand(replayer, replay, id, test).finding;
            if (!finding) continue;
            finding->chain.push_back(replayer.link(replay, id));
            return finding;
        }
    }
    return std::nullopt;
}

/// The NaN, the Inf or the unwritten value that the condition was computed from, if there is one.
std::optional<Finding> cause_of_assertion(Replayer& replayer, const Replay& own,
                                          const ptx::Site& site) {
    if (auto finding = special_value_among(replayer, own, behind_failure(own))) return finding;
    if (!replayer.subject.has_users_code()) return std::nullopt;

    // The optimiser may have folded the condition. Under -G it may hold, on an unwritten zero.
    const Replay& debug = replayer.debug(own.element);
    Events events;
    if (debug.history.stop) {
        events = behind_failure(debug);
    } else {
        constexpr size_t most_on_line = 32;
        const ptx::Context& assertion =
            own.build->contexts.of(own.build->module().instruction_at(site));
        const std::span<const EventId> on_line = debug.events_on_line(*own.build, assertion);
        const auto last = on_line.last(std::min(on_line.size(), most_on_line));
        events.insert(last.begin(), last.end());
        add_sources(debug, events);
    }
    for (const ptx::History::UnwrittenUse& use : debug.history.unwritten_uses) {
        if (events.contains(use.use)) return unwritten_conclusion(replayer, debug, use).finding;
    }
    if (!debug.history.stop) return std::nullopt;
    std::optional<Finding> finding = special_value_among(replayer, debug, events);
    if (finding) finding->inferred = true;
    return finding;
}

/// Empty unless the -G build fails the same assertion.
std::vector<LoopTurn> turns_of_assertion(Replayer& replayer, const Replay& own) {
    if (!replayer.subject.has_users_code()) return {};
    const Replay& debug = replayer.debug(own.element);
    const std::vector<EventId>& decisions = debug.history.last_decisions;
    const bool fails_too = debug.history.stop && own.history.stop &&
                           debug.history.stop->message == own.history.stop->message;
    return fails_too && !decisions.empty() ? debug.link(decisions.back()).turns
                                           : std::vector<LoopTurn>();
}

void explain_assertion(Finding& finding, Replayer& replayer, const ptx::Stop& stop,
                       size_t element) {
    finding.cause = Cause::assertion;
    finding.operation = stop.kind == ptx::Stop::Kind::trap ? "trap" : "assert";
    const Replay& own = replayer.own(element);
    if (!own.history.stop || own.history.stop->message != stop.message) return;
    finding.chain[0].turns = turns_of_assertion(replayer, own);
    std::optional<Finding> cause = cause_of_assertion(replayer, own, stop.stack.at(0));
    if (!cause) return;
    finding.chain.insert(finding.chain.begin(), cause->chain.begin(), cause->chain.end());
    finding.summary += "; before it, " + cause->summary;
    finding.variable = std::move(cause->variable);
    finding.notes = std::move(cause->notes);
    finding.fix = std::move(cause->fix);
    finding.inferred = cause->inferred;
}

void explain_stack_overflow(Finding& finding, Replayer& replayer, const ptx::Stop& stop) {
    finding.cause = Cause::out_of_bounds;
    finding.operation = "call";
    std::set<uint32_t> functions;
    for (const ptx::Site& site : stop.stack) functions.insert(site.function);
    if (functions.size() < stop.stack.size()) {
        finding.fix = "Limit the depth of the recursion.";
        return;
    }
    finding.fix = "Make the locals smaller, or keep them in a __device__ array.";
    const std::shared_ptr<Build> debug = Build::for_unwritten(replayer.subject, replayer.scope);
    const ptx::Declaration* largest = nullptr;
    for (const ptx::Function& function : debug->module().functions) {
        for (const ptx::Variable& depot : function.variables) {
            if (!is_depot(depot)) continue;
            for (const ptx::Declaration& local : debug->debug.declarations_in(depot.name)) {
                if (debug->contexts.is_users(local.file) &&
                    (!largest || local.size > largest->size))
                    largest = &local;
            }
        }
    }
    if (largest == nullptr) return;
    finding.variable = largest->name;
    finding.where =
        SourceText(debug->source()).line(debug->module().files.at(largest->file), largest->line);
    finding.inferred = !replayer.scope.variant.debug;
    finding.chain = {
        Link::saying(fmt::format("{} has {} bytes", largest->name, with_commas(largest->size)),
                     {finding.where}),
        Link::saying(stop.message)};
}

}  // namespace

Finding stop_finding(Replayer& replayer, const ptx::Stop& stop, size_t element) {
    using Kind = ptx::Stop::Kind;
    const bool is_endless = stop.kind == Kind::endless_loop || stop.kind == Kind::timeout;

    Finding finding;
    if (stop.kind == Kind::out_of_bounds || stop.kind == Kind::misaligned) {
        finding = look_under_debug(replayer, replayer.own(element), ptx::unknown_value)
                      .finding.value_or(finding);
    }
    if (finding.chain.empty()) {
        const std::shared_ptr<Build> build = Build::of(replayer.subject, replayer.scope);
        SourceText source(build->source());
        finding.chain = {Link::saying(stop.message, source_stack(*build, source, stop.stack))};
        finding.primitive =
            replayer.subject.primitive({replayer.scope, element}, ptx::unknown_value, false);
        if (!finding.chain[0].stack.empty()) finding.where = finding.chain[0].stack[0];
        finding.summary = stop.message;
        if (is_endless) {
            finding.cause = Cause::endless_loop;
            finding.operation = "loop";
            finding.fix =
                "Bound the loop. If it is only slow, give it time with --timeout SECONDS.";
        } else if (stop.kind == Kind::assertion || stop.kind == Kind::trap) {
            explain_assertion(finding, replayer, stop, element);
        } else if (stop.kind == Kind::stack_overflow) {
            explain_stack_overflow(finding, replayer, stop);
        } else {
            finding.cause = Cause::out_of_bounds;
            finding.operation = "access";
            finding.fix = "Check the index or the pointer.";
        }
    }
    if (!is_endless) {
        const Replay& own = replayer.own(element);
        finding.sample = replayer.subject.sample_of(own, EventId(own.history.events.size()));
    }
    finding.symptom = Symptom::none;
    finding.hidden = false;
    finding.elements = 1;
    set_example(finding, replayer.subject, replayer.scope, element);
    finding.notes.push_back(fmt::format("The kernel stopped there, so other {} may have it too.",
                                        finding.pixel ? "pixels" : "threads"));
    return finding;
}

}  // namespace nancast
