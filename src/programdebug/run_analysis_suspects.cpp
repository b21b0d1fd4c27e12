// Which findings the device's watch stands for, in the threads that the emulator did not run.
#include <algorithm>

#include "base/demangle.h"
#include "base/error.h"
#include "programdebug/run_analysis.h"

namespace nancast::program {
namespace {

/// Of the kinds that the watch on the device can see.
bool fits(const Finding& finding, const SuspectPlace& place, bool reached) {
    if (place.operation == ptx::stored_inf) return finding.symptom == Symptom::inf;
    if (place.operation == ptx::stray_write || place.operation == ptx::thread_stopped)
        return finding.symptom == Symptom::none && finding.cause != Cause::race;
    return finding.symptom == (reached ? Symptom::nan : Symptom::hidden);
}

bool has_line(const Finding& finding, uint32_t line) {
    return std::ranges::any_of(finding.chain, [&](const Link& link) {
        return !link.stack.empty() && !link.earlier && link.stack[0].line == line;
    });
}

Finding unexplained_at(const SuspectPlace& place, bool reached, const CaptureSubject& subject,
                       uint32_t thread, const std::string& why) {
    const bool is_inf = place.operation == ptx::stored_inf;
    Finding finding;
    finding.cause = Cause::unexplained;
    finding.symptom = is_inf ? Symptom::inf : reached ? Symptom::nan : Symptom::hidden;
    finding.summary = fmt::format("the origin of {} was not found", is_inf ? "an Inf" : "a NaN");
    std::string remark = "the watch saw it here; it may have been made earlier";
    if (place.operation == ptx::stray_write || place.operation == ptx::thread_stopped) {
        const bool is_stray = place.operation == ptx::stray_write;
        finding.cause = is_stray ? Cause::out_of_bounds : Cause::assertion;
        finding.symptom = Symptom::none;
        finding.summary = is_stray ? "a write goes outside every allocation that nancast knows"
                                   : "an assertion failed, or the kernel trapped";
        remark = "the watch saw it here";
    }
    finding.hidden = !reached;
    finding.inferred = true;
    finding.operation = place.operation;
    finding.thread = subject.thread(thread);
    finding.kernel = plain_function_name(subject.capture->kernel);
    const Code names = code_of(subject.run.files, "");
    finding.where = place.line == 0
                        ? CodeLine{names.source.name(), 0, "", "", false}
                        : SourceText(names.source).line(names.given_name(place.file), place.line);
    finding.chain = {Link::saying(remark, {finding.where})};
    finding.notes = {fmt::format("The launch could not be replayed: {}.", why)};
    return finding;
}

}  // namespace

/// Each with its threads.
std::map<RunAnalysis::SuspectKey, std::vector<uint32_t>> RunAnalysis::new_suspects(
    const SavedCapture& capture) const {
    std::map<std::pair<uint32_t, bool>, std::vector<uint32_t>> threads;
    for (const auto& [number, record] : capture.view<FlaggedThread>(capture.flagged)) {
        for (const uint32_t suspect : record.reached) {
            if (suspect != 0) threads[{suspect, true}].push_back(number);
        }
        for (const uint32_t suspect : record.noted) {
            if (suspect != 0 && std::ranges::count(record.reached, suspect) == 0)
                threads[{suspect, false}].push_back(number);
        }
    }
    std::map<SuspectKey, std::vector<uint32_t>> found;
    for (auto& [suspect, numbers] : threads) {
        const SuspectKey key{capture.key, suspect.first, suspect.second};
        if (!suspects_.contains(key)) found[key] = std::move(numbers);
    }
    return found;
}

/// Decides which findings the suspect stands for, wherever the watch records it: those that all of
/// its threads in the emulator's blocks have, and those that any of them only passed on.
void RunAnalysis::settle_suspect(const SuspectKey& key, std::span<const uint32_t> threads,
                                 LaunchCheck& check) {
    const auto& [kernel, number, reached] = key;
    const std::map<uint32_t, SuspectPlace>& places = journal_.kernels.at(kernel).suspects;
    const SuspectPlace place = places.contains(number) ? places.at(number) : SuspectPlace{};
    const uint64_t launch = check.subject->capture->launch;
    std::map<size_t, size_t> counts;
    size_t replayed = 0;
    for (const uint32_t thread : threads) {
        replayed += check.has_run(thread) ? 1 : 0;
        for (const size_t candidate : candidates_seen(launch, thread)) {
            if (fits(candidates_[candidate].finding, place, std::get<bool>(key)))
                ++counts[candidate];
        }
    }
    std::set<size_t> common, on_its_line;
    bool has_several_sources = false;
    for (const auto& [candidate, count] : counts) {
        if (count < replayed && candidates_[candidate].is_origin) continue;
        has_several_sources = has_several_sources || count < replayed;
        common.insert(candidate);
        if (has_line(candidates_[candidate].finding, place.line)) on_its_line.insert(candidate);
    }
    std::set<size_t>& candidates = suspects_[key] = on_its_line.empty() ? common : on_its_line;
    if (has_several_sources && reached && replayed < threads.size()) {
        note(fmt::format(
            "{} passes on values from more than one place. Outside the blocks that were checked, "
            "its threads count for each; --pixel or --thread tells which.",
            plain_function_name(check.subject->capture->kernel)));
    }

    // The watch also notes NaNs that may be swallowed and are not, and Infs that are constants.
    const bool may_be_nothing = !reached || place.operation == ptx::stored_inf;
    const bool is_fault =
        place.operation == ptx::stray_write || place.operation == ptx::thread_stopped;
    if (!counts.empty() || (may_be_nothing && replayed > 0) ||
        ((is_fault || may_be_nothing) && check.has_stopped()))
        return;
    const std::string why = check.has_stopped()       ? "the emulator stopped at another fault"
                            : !check.obstacle.empty() ? check.obstacle
                                                      : "its threads don't do that in the emulator";
    candidates.insert(
        merge({unexplained_at(place, reached, *check.subject, threads.front(), why), true, true}));
}

std::set<size_t> RunAnalysis::candidates_for(const std::string& kernel,
                                             const ptx::Record& record) const {
    std::set<size_t> candidates;
    const auto add = [&](uint32_t suspect, bool reached) {
        const auto found = suspects_.find({kernel, suspect, reached});
        if (found != suspects_.end()) candidates.insert(found->second.begin(), found->second.end());
    };
    for (const uint32_t suspect : record.reached) add(suspect, true);
    for (const uint32_t suspect : record.noted) {
        if (std::ranges::count(record.reached, suspect) == 0) add(suspect, false);
    }
    return candidates;
}

}  // namespace nancast::program
