// The causes that are undefined behaviour, and those that stop a kernel.
#include <fmt/core.h>

#include <algorithm>

#include "diagnose/causes/causes.h"
#include "diagnose/causes/walk.h"

namespace nancast {
namespace {

using UnwrittenUse = ptx::History::UnwrittenUse;

const ptx::VariableName& variable_of(const Replay& debug, EventId event) {
    return debug.history.names[debug.event(event).detail];
}

std::string variable_key(const Replay& debug, EventId value) {
    const ptx::VariableName& name = variable_of(debug, value);
    if (name.whole.empty()) return name.returned_by;
    return fmt::format("{} {}:{}", name.whole, name.file, name.line);
}

std::optional<Link> declaration_link(const Replay& debug, const ptx::VariableName& name,
                                     const std::string& remark) {
    if (!debug.build->contexts.is_users(name.file)) return std::nullopt;
    return Link{"",
                {},
                {},
                remark,
                {debug.source.line(debug.build->module().files.at(name.file), name.line)}};
}

Verdict unwritten_verdict(Replays& replays, const Replay& debug, const UnwrittenUse& use) {
    const ptx::VariableName& name = variable_of(debug, use.value);
    Link link = replays.link(debug, use.use);
    link.result.reset();
    if (!ptx::is_real(debug.event(use.use).source_type)) link = {"use", {}, {}, "", link.stack};
    const bool is_users = debug.context(use.use).blames_user;
    if (!is_users) {
        // The user's code left it for nancast's: blame the line that handed it over.
        const bool was_copied = debug.context(use.value).blames_user;
        link = {"return",
                {},
                {},
                "",
                was_copied ? debug.stack(use.value)
                           : source_stack(*debug.build, debug.source, {&use.last_users, 1})};
    }
    Finding finding = finding_at(debug, use.use, link);
    finding.cause = Cause::uninitialised;
    finding.flag = flag::uninitialised;
    finding.hidden = !reaches_output(debug, use.value);
    finding.variable = name.part;
    std::string subject = finding.variable.empty() ? "a value" : finding.variable;
    finding.fix = "Write it on every path before this line, or initialise it where it is declared.";
    std::optional<Link> first = declaration_link(debug, name, name.whole + " is declared here");
    if (finding.variable.empty() && !name.returned_by.empty()) {
        subject = fmt::format("the result of {}", name.returned_by);
        first = {"",
                 {},
                 {},
                 name.returned_by + " ends without returning a value",
                 debug.stack(use.value)};
        finding.fix = fmt::format("Return a value on every path through {}.", name.returned_by);
    }
    finding.summary = fmt::format("{} is used, but was never written", subject);
    finding.chain[0].remark = (is_users ? "uses " : "leaves unwritten: ") + subject;
    if (first) finding.chain.insert(finding.chain.begin(), *first);
    return {finding, true, variable_key(debug, use.value)};
}

Verdict overrun_verdict(const Replay& debug, EventId access) {
    const ptx::VariableName& name = variable_of(debug, access);
    const std::string operation = debug.operation(access);
    Finding finding =
        finding_at(debug, access, {"", {}, {}, operation + "s " + name.part, debug.stack(access)});
    finding.cause = Cause::out_of_bounds;
    finding.flag = flag::uninitialised;
    finding.operation = operation;
    finding.variable = name.part;
    finding.summary = fmt::format("a {} of {} is out of bounds", operation, name.part);
    finding.fix = "Keep the index within the array.";
    const std::string remark = fmt::format("{} has {} bytes", name.whole, name.size);
    if (const auto first = declaration_link(debug, name, remark)) {
        finding.chain.insert(finding.chain.begin(), *first);
    }
    return {finding, true, variable_key(debug, access)};
}

}  // namespace

Verdict judge_unwritten(Replays& replays, const Suspicion& suspicion) {
    const Replay& debug = replays.checking(suspicion.pixel);
    const auto is_suspect = [&](EventId id) {
        return suspicion.suspects.find(debug.build->module(), debug.instruction(id),
                                       debug.context(id)) == suspicion.number;
    };
    for (const EventId access : debug.history.overruns) {
        if (is_suspect(access)) return overrun_verdict(debug, access);
    }
    for (const UnwrittenUse& use : debug.history.unwritten_uses) {
        if (!is_suspect(use.use)) continue;
        // An overrun through a pointer shows in the watch only by the pattern that it read.
        const std::vector<EventId>& overruns = debug.history.overruns;
        if (!overruns.empty() && overruns[0] < use.use) return overrun_verdict(debug, overruns[0]);
        Verdict verdict = unwritten_verdict(replays, debug, use);
        verdict.finding->notes.emplace_back(
            "This is seen in the -G build, which keeps unwritten values. Another build may read "
            "any "
            "bits there, or drop code that depends on them, even if the picture looks right.");
        return verdict;
    }
    return {};
}

Verdict look_under_debug(Replays& replays, const Replay& replay, EventId event) {
    if (!replay.job.kernel) return {};
    const Replay& debug = replays.checking(replay.pixel);
    if (!debug.history.overruns.empty()) return overrun_verdict(debug, debug.history.overruns[0]);
    std::vector<UnwrittenUse> uses = debug.history.unwritten_uses;
    // Another thread may have written shared memory.
    std::erase_if(uses, [&](const UnwrittenUse& use) {
        return debug.event(use.value).memory.space == ptx::Space::shared;
    });
    if (uses.empty()) return {};
    auto likeliest = std::ranges::find_if(
        uses, [&](const UnwrittenUse& use) { return debug.same_line(use.use, replay, event); });
    if (likeliest == uses.end()) {
        likeliest = std::ranges::find_if(
            uses, [&](const UnwrittenUse& use) { return reaches_output(debug, use.value); });
    }
    if (likeliest == uses.end()) likeliest = uses.begin();
    const std::string key = variable_key(debug, likeliest->value);
    const auto first = std::ranges::find_if(
        uses, [&](const UnwrittenUse& use) { return variable_key(debug, use.value) == key; });
    return unwritten_verdict(replays, debug, key.empty() ? *likeliest : *first);
}

Finding unreplayed_finding(Replays& replays, const Suspicion& suspicion, bool hidden) {
    const Replay& replay = replays.own(suspicion.pixel);
    const ptx::Module& module = replay.build->module();
    Finding finding;
    const ptx::Suspects::Suspect* suspect = suspicion.suspects.at(suspicion.number);
    if (suspect != nullptr && suspect->location != ptx::no_index) {
        const ptx::Location& at = module.locations[suspect->location];
        const auto file = module.files.find(at.file);
        if (file != module.files.end()) finding.where = replay.source.line(file->second, at.line);
        finding.operation = suspect->operation;
    }
    finding.hidden = hidden;
    finding.flag = hidden ? flag::hidden : flag::nan;
    finding.example = suspicion.pixel;
    finding.triangle = replay.output.hit.triangle;
    finding.summary = "a NaN first shows here";
    finding.notes.push_back(fmt::format(
        "The watch saw this, but the replay did not, so the operands are unknown: {}.",
        replay.history.stop
            ? replay.history.stop->message
            : "the pixel may depend on other threads, or on the last bits of a result"));
    return finding;
}

Finding stop_finding(Replays& replays, const ptx::Stop& stop, PixelPosition pixel) {
    using Kind = ptx::Stop::Kind;
    const bool is_endless = stop.kind == Kind::endless_loop || stop.kind == Kind::timeout;
    const std::string stopped = "The kernel stopped there, so other pixels may have it too.";
    Finding finding;
    if (stop.kind == Kind::out_of_bounds || stop.kind == Kind::misaligned) {
        finding = look_under_debug(replays, replays.own(pixel), ptx::unknown_value)
                      .finding.value_or(finding);
    }
    if (finding.chain.empty()) {
        SourceText source(replays.job);
        finding.chain = {
            {"", {}, {}, stop.message, source_stack(*Build::of(replays.job), source, stop.stack)}};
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
    finding.flag = 0;
    finding.hidden = false;
    finding.pixels = 1;
    finding.example = pixel;
    finding.notes.push_back(stopped);
    return finding;
}

}  // namespace nancast
