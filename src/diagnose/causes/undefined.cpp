// The causes that are undefined behaviour, and those that stop a kernel.
#include <fmt/core.h>

#include <algorithm>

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

Conclusion unwritten_conclusion(Replayer& replayer, const Replay& debug, const UnwrittenUse& use) {
    const ptx::VariableName& name = variable_of(debug, use.value);
    Link link = replayer.link(debug, use.use);
    link.result.reset();
    if (!ptx::is_real(debug.event(use.use).source_type)) link = {"use", {}, {}, "", link.stack};
    const bool is_users = debug.context(use.use).blames_user;
    if (!is_users) {
        // The user's code left it for nancast's: blame the line that handed it over.
        const bool was_copied = debug.context(use.value).blames_user;
        link = Link::saying(
            "", was_copied ? debug.stack(use.value)
                           : source_stack(*debug.build, debug.source, {&use.last_users, 1}));
        link.operation = "return";
    }
    Finding finding = finding_at(debug, use.use, link);
    finding.cause = Cause::uninitialised;
    finding.symptom = Symptom::uninitialised;
    finding.hidden = !ptx::unwritten::reaches_output(debug.history, use.value);
    finding.variable = name.part;
    std::string subject = finding.variable.empty() ? "a value" : finding.variable;
    finding.fix = "Write it on every path before this line, or initialise it where it is declared.";
    std::optional<Link> first = declaration_link(debug, name, name.whole + " is declared here");
    if (finding.variable.empty() && !name.returned_by.empty()) {
        subject = fmt::format("the result of {}", name.returned_by);
        first = Link::saying(name.returned_by + " ends without returning a value",
                             debug.stack(use.value));
        finding.fix = fmt::format("Return a value on every path through {}.", name.returned_by);
    }
    finding.summary = fmt::format("{} is used, but was never written", subject);
    finding.chain[0].remark = (is_users ? "uses " : "leaves unwritten: ") + subject;
    if (first) finding.chain.insert(finding.chain.begin(), *first);
    return {finding, true, ptx::unwritten::variable_key(debug.history, use.value)};
}

Conclusion overrun_conclusion(const Replay& debug, EventId access) {
    const ptx::VariableName& name = variable_of(debug, access);
    const std::string operation = debug.operation(access);
    Finding finding =
        finding_at(debug, access, Link::saying(operation + "s " + name.part, debug.stack(access)));
    finding.cause = Cause::out_of_bounds;
    finding.symptom = Symptom::uninitialised;
    finding.operation = operation;
    finding.variable = name.part;
    finding.summary = fmt::format("a {} of {} is out of bounds", operation, name.part);
    finding.fix = "Keep the index within the array.";
    const std::string remark = fmt::format("{} has {} bytes", name.whole, name.size);
    if (const auto first = declaration_link(debug, name, remark)) {
        finding.chain.insert(finding.chain.begin(), *first);
    }
    return {finding, true, ptx::unwritten::variable_key(debug.history, access)};
}

}  // namespace

Conclusion judge_unwritten(Replayer& replayer, const Suspicion& suspicion) {
    const Replay& debug = replayer.debug(suspicion.element);
    for (const EventId access : debug.history.overruns) {
        if (suspicion.names(debug, access)) return overrun_conclusion(debug, access);
    }
    for (const UnwrittenUse& use : debug.history.unwritten_uses) {
        if (!suspicion.names(debug, use.use)) continue;
        // An overrun through a pointer shows in the watch only by the pattern that it read.
        const std::vector<EventId>& overruns = debug.history.overruns;
        if (!overruns.empty() && overruns[0] < use.use)
            return overrun_conclusion(debug, overruns[0]);
        Conclusion conclusion = unwritten_conclusion(replayer, debug, use);
        conclusion.finding->notes.emplace_back(
            "This is seen in the -G build, which keeps unwritten values. Another build may read "
            "any bits there, or drop code that depends on them, even if the picture looks right.");
        return conclusion;
    }
    return {};
}

Conclusion look_under_debug(Replayer& replayer, const Replay& replay, EventId event) {
    if (!replay.subject.has_users_code()) return {};
    const Replay& debug = replayer.debug(replay.element);
    if (!debug.history.overruns.empty())
        return overrun_conclusion(debug, debug.history.overruns[0]);
    const std::optional<UnwrittenUse> use = ptx::unwritten::likeliest_use(
        debug.history, [&](EventId id) { return debug.same_line(id, replay, event); });
    return use ? unwritten_conclusion(replayer, debug, *use) : Conclusion{};
}

Finding unreplayed_finding(Replayer& replayer, const Suspicion& suspicion, bool hidden) {
    const Replay& replay = replayer.own(suspicion.element);
    const ptx::Module& module = replay.build->module();
    Finding finding;
    set_example(finding, replayer.subject, replayer.scope, replay.element);
    finding.primitive = replay.primitive_at(ptx::unknown_value);
    const ptx::Suspects::Suspect* suspect = suspicion.suspects.at(suspicion.number);
    if (suspect != nullptr && suspect->location != ptx::no_index) {
        const ptx::Location& at = module.locations[suspect->location];
        const auto file = module.files.find(at.file);
        if (file != module.files.end()) finding.where = replay.source.line(file->second, at.line);
        finding.operation = suspect->operation;
    }
    finding.hidden = hidden;
    finding.symptom = hidden ? Symptom::hidden : Symptom::nan;

    finding.summary = "a NaN first shows here";
    finding.notes.push_back(fmt::format(
        "The watch saw this, but the replay did not, so the operands are unknown: {}.",
        replay.history.stop
            ? replay.history.stop->message
            : "the pixel may depend on other threads, or on the last bits of a result"));
    return finding;
}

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
        finding.primitive = replayer.subject.primitive({replayer.scope, element}, std::nullopt);
        if (!finding.chain[0].stack.empty()) finding.where = finding.chain[0].stack[0];
        finding.summary = stop.message;
        if (is_endless) {
            finding.cause = Cause::endless_loop;
            finding.operation = "loop";
            finding.fix =
                "Bound the loop; every comparison with a NaN is false. If it is only slow, "
                "give it time with --timeout SECONDS.";
        } else if (stop.kind == Kind::assertion || stop.kind == Kind::trap) {
            finding.cause = Cause::assertion;
            finding.operation = stop.kind == Kind::trap ? "trap" : "assert";
        } else {
            finding.cause = Cause::out_of_bounds;
            finding.operation = stop.kind == Kind::stack_overflow ? "call" : "access";
            finding.fix = stop.kind == Kind::stack_overflow ? "Limit the depth of the recursion."
                                                            : "Check the index or the pointer.";
        }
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
