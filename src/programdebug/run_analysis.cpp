#include "programdebug/run_analysis.h"

#include <algorithm>

#include "base/activity.h"
#include "base/demangle.h"
#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "program/capture/stamps.h"

namespace nancast::program {
namespace {

// In instructions of the kernels as they ran. The checks take some thirty times as many.
constexpr uint64_t steps_for_a_launch = 6'000'000, steps_for_a_run = 24'000'000;

}  // namespace

RunAnalysis::RunAnalysis(const ProgramRun& run)
    : captures(run), journal_(run.journal), steps_left_(steps_for_a_run) {
    const Activity activity("checking the program's launches in the emulator");
    Progress progress("Checking launches", journal_.captures.size());
    for (const uint64_t launch : journal_.captures) {
        check(launch);
        progress.advance();
    }
    sum_up();
    note_coverage();
    if (run.program.on_gpu) {
        agreement = unfaithful_ > 0 ? Agreement::different
                    : faithful_ > 0 ? Agreement::same
                                    : Agreement::not_replayed;
    }
}

void RunAnalysis::note(std::string sentence) {
    if (std::ranges::count(notes, sentence) == 0) notes.push_back(std::move(sentence));
}

void RunAnalysis::check(uint64_t launch) {
    const std::shared_ptr<CaptureSubject> subject = captures.subject(launch);
    const SavedCapture& capture = *subject->capture;
    if (capture.end == Capture::End::never_ran) return;
    const std::string kernel = plain_function_name(capture.kernel);
    const std::map<SuspectKey, std::vector<uint32_t>> suspects = new_suspects(capture);
    note_unset_constants(capture);
    if (!subject->has_users_code()) note_no_debug_build(capture);
    if (captures.run.program.tolerance && subject->has_users_code() &&
        !captures.code.of(capture).shadowed)
        note(
            fmt::format("{} can't be built again here, so lost precision is not followed through "
                        "its math calls.",
                        kernel));

    std::set<uint32_t> examples;
    for (const auto& [key, threads] : suspects)
        examples.insert({threads.front(), threads[threads.size() / 2], threads.back()});
    const bool has_finished = capture.end == Capture::End::finished;
    uint64_t budget = captures.run.program.checks_all ? UINT64_MAX
                      : subject->has_users_code()     ? std::min(steps_left_, steps_for_a_launch)
                                                      : 0;
    if (!has_finished && budget == 0) budget = 1;
    if (budget == 0 && examples.empty()) return;

    LaunchCheck check(subject, examples, budget);
    const Survey survey = check.survey();
    steps_left_ -= std::min(steps_left_, check.steps());
    faithful_ += check.faithful;
    unfaithful_ += check.unfaithful;
    has_stopped = has_stopped || check.has_stopped() || capture.end == Capture::End::faulted;
    for (const std::string& sentence : survey.notes) note(sentence);
    if (!check.obstacle.empty()) {
        note(fmt::format("{} could not be replayed: {}.", kernel, check.obstacle));
    } else if (capture.end == Capture::End::faulted && !check.has_stopped()) {
        note(fmt::format(
            "Launch {} ({}) failed on the device, but not in the emulator.{}", launch, kernel,
            journal_.lost == launch ? " It failed under watch, which may be nancast's own doing: "
                                      "--only can leave that kernel out."
                                    : ""));
    } else if (subject->has_users_code()) {
        ++checked_launches_;
        checked_blocks_ += check.block_count();
        blocks_in_checked_ += volume(capture.grid);
    }

    std::map<size_t, size_t> candidate_of;
    Relays relays;
    for (const Survey::Stretch& stretch : survey.stretches) {
        std::set<size_t> candidates;
        for (const size_t index : stretch.findings) {
            if (!candidate_of.contains(index))
                candidate_of[index] = candidate_for(survey.findings[index], *subject, relays);
            candidates.insert(candidate_of[index]);
        }
        for (const size_t candidate : candidates)
            candidates_[candidate].seen += stretch.elements.end - stretch.elements.begin;
        stretches_[launch][stretch.elements.begin] = {stretch.elements.end, std::move(candidates)};
    }
    for (const auto& [key, threads] : suspects) settle_suspect(key, threads, check);
}

std::set<size_t> RunAnalysis::candidates_seen(uint64_t launch, uint32_t thread) const {
    const auto stretches = stretches_.find(launch);
    if (stretches == stretches_.end()) return {};
    const auto after = stretches->second.upper_bound(thread);
    if (after == stretches->second.begin()) return {};
    const auto& [end, candidates] = std::prev(after)->second;
    return thread < end ? candidates : std::set<size_t>();
}

void RunAnalysis::note_unset_constants(const SavedCapture& capture) {
    std::vector<std::string> unset;
    for (const std::string& name : captures.code.of(capture).constants) {
        const CapturedConstant& constant =
            *std::ranges::find(capture.constants, name, &CapturedConstant::name);
        const std::span<const std::byte> bytes = capture.view(constant.bytes);
        if (constant.stamp == stamp::initial &&
            std::ranges::count(bytes, std::byte{0}) == std::ssize(bytes))
            unset.push_back(demangled(name));
    }
    if (unset.empty()) return;
    note(fmt::format("The host had not set the __constant__ {}, so {} read the initial zeros.",
                     join(unset, " and "), plain_function_name(capture.kernel)));
}

void RunAnalysis::note_no_debug_build(const SavedCapture& capture) {
    unsampled_kernels_.insert(capture.key);
    const KernelCode& code = captures.code.of(capture);
    const Program& program = captures.run.program;
    // Where nancast gave the flags, only a library's kernel has no lines.
    const bool lacks_lines = !code.has_lines && program.form != Program::Form::sources;
    if (!lacks_lines && code.no_debug_reason.empty()) return;
    const std::string reason =
        lacks_lines ? "there are no lines. nvcc's -lineinfo gives them, and changes no instruction"
                    : code.no_debug_reason;
    without_debug_build_[reason].insert(plain_function_name(capture.kernel));
}

void RunAnalysis::note_coverage() {
    for (const auto& [reason, kernels] : without_debug_build_) {
        note(fmt::format(
            "{} {} not checked for {}unwritten values{}: {}.",
            join({kernels.begin(), kernels.end()}, ", "), kernels.size() == 1 ? "was" : "were",
            std::string(reason.starts_with("there are no lines") ? "swallowed NaNs, " : "") +
                (captures.run.program.tolerance ? "lost precision, " : ""),
            captures.run.program.on_gpu ? ", races or reads out of bounds" : " or races", reason));
    }
    uint64_t launches = 0;
    for (const auto& [name, kernel] : journal_.kernels) {
        if (!unsampled_kernels_.contains(name)) launches += kernel.watched.count;
    }
    // One that was cut short is captured, and not counted.
    launches = std::max(launches, checked_launches_);
    if (checked_launches_ == launches && checked_blocks_ == blocks_in_checked_) return;
    const std::string blocks =
        checked_blocks_ == blocks_in_checked_
            ? ""
            : fmt::format(", in {} of their {} blocks", with_commas(checked_blocks_),
                          with_commas(blocks_in_checked_));
    note(fmt::format(
        "Every thread was watched for NaNs and Infs. Unwritten values, {}races{} were sought in {} "
        "of {}{}, "
        "and are counted there. --check-all checks all.",
        captures.run.program.tolerance ? "lost precision, " : "",
        captures.run.program.on_gpu ? " and reads out of bounds" : " and overruns of local arrays",
        with_commas(checked_launches_),
        counted(launches, "launch", "launches") +
            (unsampled_kernels_.empty() ? "" : " with source code of yours"),
        blocks));
}

std::vector<size_t> RunAnalysis::findings_of(const SavedCapture& capture, uint32_t thread) const {
    std::set<size_t> candidates = candidates_seen(capture.launch, thread), indices;
    if (candidates.empty()) candidates = candidates_for(capture.key, record_of(capture, thread));
    for (const size_t candidate : candidates)
        indices.insert(candidates_[candidate].reported.begin(),
                       candidates_[candidate].reported.end());
    return {indices.begin(), indices.end()};
}

}  // namespace nancast::program
