// The causes that are undefined behaviour: unwritten values, overruns and races.
#include <fmt/core.h>

#include <algorithm>

#include "base/demangle.h"
#include "base/error.h"
#include "diagnose/causes/causes.h"
#include "ptx/watch/unwritten_rules.h"

namespace nancast {
namespace {

using UnwrittenUse = ptx::History::UnwrittenUse;

const ptx::VariableName& variable_of(const Replay& debug, EventId event) {
    return debug.history.names[debug.event(event).detail];
}

std::optional<Link> declaration_link(const Replay& debug, const ptx::VariableName& name,
                                     const std::string& remark) {
    if (!debug.build->contexts.is_users(name.file)) return std::nullopt;
    const std::string& file = debug.build->module().files.at(name.file);
    return Link::saying(remark, {debug.source.line(file, name.line)});
}

Conclusion overrun_conclusion(const Replayer& replayer, const Replay& debug, EventId access) {
    const ptx::VariableName& name = variable_of(debug, access);
    const std::string operation = debug.operation(access);
    Finding finding =
        finding_at(debug, access, Link::saying(operation + "s " + name.part, debug.stack(access)));
    finding.cause = Cause::out_of_bounds;
    finding.symptom = Symptom::uninitialised;
    finding.inferred = !replayer.scope.variant.debug;
    finding.chain[0].turns = debug.link(access).turns;
    finding.operation = operation;
    finding.variable = name.part;
    finding.summary = fmt::format("a {} of {} is out of bounds", operation, name.part);
    finding.fix = "Keep the index within the array.";
    if (finding.inferred)
        finding.notes.emplace_back("This is seen in the -G build, which keeps each array apart.");
    const std::string remark = fmt::format("{} has {} bytes", name.whole, name.size);
    if (const auto first = declaration_link(debug, name, remark)) {
        finding.chain.insert(finding.chain.begin(), *first);
    }
    return {finding, true, ptx::unwritten::variable_key(debug.history, access)};
}

}  // namespace

Conclusion unwritten_conclusion(Replayer& replayer, const Replay& debug, const UnwrittenUse& use) {
    const ptx::VariableName& name = variable_of(debug, use.value);
    Link link = replayer.link(debug, use.use);
    link.result.reset();
    if (!ptx::is_real(debug.event(use.use).source_type)) {
        link.operation = "use";
        link.operands.clear();
    }
    const bool is_users = debug.context(use.use).blames_user;
    const bool is_lent = name.line != 0 && !debug.build->contexts.is_users(name.file);
    const auto stack_at = [&](ptx::Site site) {
        return source_stack(*debug.build, debug.source, {&site, 1});
    };
    if (!is_users) {
        // The user's code left it for nancast's: blame the line that handed it over.
        const bool was_copied = debug.context(use.value).blames_user;
        link = Link::saying("", is_lent      ? stack_at(name.left_by)
                                : was_copied ? debug.stack(use.value)
                                             : stack_at(use.last_users));
        link.operation = "return";
    }
    Finding finding = finding_at(debug, use.use, link);
    finding.cause = Cause::uninitialised;
    finding.symptom = Symptom::uninitialised;
    // Each read of unwritten memory is an event of its own.
    finding.hidden =
        std::ranges::none_of(debug.history.unwritten_uses, [&](const UnwrittenUse& other) {
            const bool is_same =
                other.value == use.value ||
                (!name.part.empty() && variable_of(debug, other.value).part == name.part);
            return is_same && ptx::unwritten::reaches_output(debug.history, other.value);
        });
    // The value may reach memory by an atomic or through another thread, which is not followed.
    if (!debug.subject.picture_size() && ptx::threads_cooperate(debug.build->module()))
        finding.hidden = false;
    finding.inferred = !replayer.scope.variant.debug;
    finding.variable = name.part;

    std::string subject = finding.variable.empty() ? "a value" : finding.variable;
    finding.fix = "Write it on every path before this line, or initialise it where it is declared.";
    std::optional<Link> first = declaration_link(debug, name, name.whole + " is declared here");
    if (is_lent && is_users)
        first = Link::saying("leaves unwritten: " + subject, stack_at(name.left_by));
    if (finding.variable.empty() && !name.returned_by.empty()) {
        subject = fmt::format("the result of {}", name.returned_by);
        first = Link::saying(name.returned_by + " ends without returning a value",
                             debug.stack(use.value));
        finding.fix = fmt::format("Return a value on every path through {}.", name.returned_by);
    }
    if (const Event& value = debug.event(use.value); value.is_in_global_memory()) {
        finding.chain[0].address = value.memory.address;
        finding.fix = "Write it in an earlier launch, or clear the buffer with cudaMemset.";
    }
    finding.summary = fmt::format("{} is used, but was never written", subject);
    finding.chain[0].remark = (is_users ? "uses " : "leaves unwritten: ") + subject;
    if (first) finding.chain.insert(finding.chain.begin(), *first);
    return {finding, true, ptx::unwritten::variable_key(debug.history, use.value)};
}

Conclusion judge_unwritten(Replayer& replayer, const Suspicion& suspicion) {
    const Replay& debug = replayer.debug(suspicion.element);
    for (const EventId access : debug.history.overruns) {
        if (suspicion.names(debug, access)) return overrun_conclusion(replayer, debug, access);
    }
    for (const UnwrittenUse& use : debug.history.unwritten_uses) {
        if (!suspicion.names(debug, use.use)) continue;
        // An overrun through a pointer shows in the watch only by the pattern that it read.
        const std::vector<EventId>& overruns = debug.history.overruns;
        if (!overruns.empty() && overruns[0] < use.use)
            return overrun_conclusion(replayer, debug, overruns[0]);
        Conclusion conclusion = unwritten_conclusion(replayer, debug, use);
        conclusion.finding->notes.emplace_back(
            debug.event(use.value).is_in_global_memory()
                ? "New device memory is often zeros, and later whatever was there before."
                : "This is seen in the -G build, which keeps unwritten values. Another build may "
                  "read any bits there, or drop code that depends on them, even if the picture "
                  "looks right.");
        return conclusion;
    }
    return {};
}

Conclusion look_under_debug(Replayer& replayer, const Replay& replay, EventId event) {
    if (!replay.subject.has_users_code()) return {};
    const Replay& debug = replayer.debug(replay.element);
    if (!debug.history.overruns.empty())
        return overrun_conclusion(replayer, debug, debug.history.overruns[0]);
    const std::optional<UnwrittenUse> use = ptx::unwritten::likeliest_use(
        debug.history, [&](EventId id) { return debug.same_line(id, replay, event); });
    return use ? unwritten_conclusion(replayer, debug, *use) : Conclusion{};
}

Finding race_finding(const Subject& subject, const Scope& scope, const ptx::Race& race,
                     size_t element, ptx::Dim3 block_size) {
    const std::shared_ptr<Build> build = Build::of(subject, scope);
    SourceText source(build->source());
    const uint64_t address = std::max(race.earlier.memory.address, race.later.memory.address);
    const auto [symbol, offset] = ptx::shared_variable_at(build->module(), address);
    Finding finding;
    finding.cause = Cause::race;
    finding.variable = plain_function_name(symbol);
    for (const ptx::Access& access : {race.earlier, race.later}) {
        const char* const verb = access.is_atomic() ? "update" : access.writes() ? "write" : "read";
        Link& link = finding.chain.emplace_back(
            Link::saying(fmt::format("{}s byte {} of {}", verb, offset, finding.variable),
                         source_stack(*build, source, {&access.site, 1})));
        link.thread = spatial_index(access.thread, block_size);
    }
    // On a GPU either may come first, so the write opens the chain.
    if (!race.earlier.writes()) std::ranges::reverse(finding.chain);
    if (!finding.chain[0].stack.empty()) finding.where = finding.chain[0].stack[0];
    finding.operation = "write";
    finding.summary = fmt::format("two threads touch {} with no barrier between, and one writes",
                                  finding.variable);
    finding.fix =
        "Put a __syncthreads() between the two that every thread of the block reaches, "
        "or give each thread an element of its own.";
    set_example(finding, subject, scope, element);
    return finding;
}

}  // namespace nancast
