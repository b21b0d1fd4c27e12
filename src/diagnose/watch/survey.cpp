// Runs the watch passes, and adds up what they recorded into findings with exact counts.
#include <algorithm>
#include <future>
#include <numeric>
#include <set>

#include <utility>
#include "base/activity.h"
#include "base/error.h"
#include "base/text.h"
#include "diagnose/precision/check.h"
#include "diagnose/watch.h"
#include "diagnose/watch/attribution.h"
#include "diagnose/watch/passes.h"
#include "diagnose/watch/race_check.h"

namespace nancast {
namespace {

/// Sets each group's symptom by the outputs that its record lists.
void read_symptoms(std::vector<ElementGroup>& groups) {
    for (ElementGroup& group : groups) {
        const uint32_t worst = std::ranges::max(group.record.reached);
        group.symptom = worst == ptx::nan_output   ? Symptom::nan
                        : worst == ptx::inf_output ? Symptom::inf
                                                   : Symptom::none;
    }
}

/// Gives every element with a NaN or an Inf its findings. Blame settles most groups at once. For
/// the rest, a second pass parts them by where they made such values, and replays decide.
void attribute_special_values(std::vector<ElementGroup>& groups, Passes& passes,
                              Attribution& attribution, const Counts& counts) {
    const Activity activity("watching for NaNs and Infs");
    const std::shared_ptr<Build> build = Build::of(passes.subject, passes.scope);
    const bool has_picture = passes.subject.picture_size().has_value();
    split_groups(groups, passes.run(*build, WatchPass::nans));
    for (ElementGroup& group : groups) attribution.attribute_by_blame(group, passes.was_exact());

    // Without a picture, an Inf may have been stored in some other buffer than the main output.
    if (passes.was_exact() && has_picture && counts.inf == 0 &&
        std::ranges::none_of(groups, &ElementGroup::is_open))
        return;
    split_groups(groups, passes.run(*build, WatchPass::origins));
    if (!passes.was_exact() && has_picture) split_groups(groups, passes.real_outputs());
    read_symptoms(groups);
    for (ElementGroup& group : std::exchange(groups, {})) {
        if (group.is_open || (group.symptom != Symptom::none && !group.verdict.has_origin)) {
            std::ranges::move(attribution.attribute_by_replay(std::move(group)),
                              std::back_inserter(groups));
        } else {
            groups.push_back(std::move(group));
        }
    }
}

void add_up(Survey& survey, std::vector<Finding> findings,
            const std::vector<ElementGroup>& groups) {
    for (const ElementGroup& group : groups) {
        const uint64_t size = group.size();
        for (const size_t index : group.verdict.findings) findings[index].elements += size;
        if (group.verdict.hidden) survey.hidden += size;
        if (group.verdict.uninitialised) survey.uninitialised += size;
    }
    std::vector<size_t> order(findings.size()), rank(findings.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, [&](size_t a, size_t b) { return comes_first(findings[a], findings[b]); });
    for (const size_t index : order) {
        if (findings[index].elements == 0) continue;
        rank[index] = survey.findings.size();
        findings[index].color = origin_color(rank[index]);
        survey.findings.push_back(std::move(findings[index]));
    }
    for (const ElementGroup& group : groups) {
        const Verdict& verdict = group.verdict;
        if (verdict.findings.empty()) continue;
        std::vector<size_t> ranks;
        for (const size_t index : verdict.findings) ranks.push_back(rank[index]);
        std::ranges::sort(ranks);
        for (const ElementRange run : group.runs) {
            survey.stretches.push_back({run, verdict.hidden, verdict.uninitialised, ranks});
        }
    }
}

}  // namespace

Rgb8 origin_color(size_t index) {
    constexpr Rgb8 colors[] = {{255, 64, 48},  {255, 214, 0},  {48, 128, 255},  {40, 200, 80},
                               {255, 140, 0},  {150, 90, 255}, {255, 160, 190}, {0, 140, 130},
                               {190, 255, 90}, {150, 80, 30},  {160, 210, 255}, {140, 0, 60}};
    Rgb8 color = colors[index % std::size(colors)];
    const auto round = static_cast<uint8_t>(index / std::size(colors) * 24);
    color.g = static_cast<uint8_t>(color.g ^ round);
    return color;
}

bool comes_first(const Finding& a, const Finding& b) {
    const auto key = [](const Finding& finding) {
        return std::tuple(!finding.hidden, !is_of_precision(finding.cause),
                          finding.cause != Cause::race, finding.elements,
                          finding.symptom == Symptom::nan, finding.cause == Cause::uninitialised);
    };
    return key(a) > key(b);
}

void prepare_passes(const Subject& subject, const Scope& scope, Executor& executor,
                    const WatchOptions& options) {
    const Activity activity("making the watched copies of the kernel");
    std::future<void> unwritten;
    if (options.unwritten && subject.has_users_code()) {
        unwritten = std::async(std::launch::async, [&] {
            executor_for_unwritten(subject, scope, executor)
                .prepare(
                    *Build::for_unwritten(subject, scope)->patched(WatchPass::unwritten)->code);
        });
    }
    std::future<void> untouched;
    if (executor.is_gpu()) {
        untouched = std::async(std::launch::async,
                               [&] { executor.prepare(*subject.gpu_workload(scope).code); });
    }
    executor.prepare(*Build::of(subject, scope)->patched(WatchPass::nans)->code);
    if (untouched.valid()) untouched.get();
    if (unwritten.valid()) unwritten.get();
}

Survey survey(Replayer& replayer, const Counts& counts, const WatchOptions& options,
              std::optional<ElementRange> only) {
    const Subject& subject = replayer.subject;
    const Scope& scope = replayer.scope;
    Survey survey;
    Passes passes{subject, scope, replayer.untouched, options.abandon, survey};
    const std::vector<uint32_t> ends = launch_ends(subject, scope);
    std::vector<ElementGroup> groups =
        groups_by_launch(only.value_or(ElementRange{0, ends.back()}), ends);

    const auto blamed = Build::of(subject, scope)->patched(WatchPass::nans);
    Attribution attribution(replayer, blamed->suspects);
    attribute_special_values(groups, passes, attribution, counts);
    if (options.unwritten && subject.has_users_code()) {
        const Activity activity("looking for unwritten values in the -G build");
        const std::shared_ptr<Build> debug = Build::for_unwritten(subject, scope);
        split_groups(groups, passes.run_unwritten(*debug));
        for (ElementGroup& group : groups)
            attribution.attribute_unwritten(group, debug->patched(WatchPass::unwritten)->suspects);
        attribute_races(replayer, attribution, only, groups, survey.notes);
    }
    if (options.tolerance && subject.has_users_code())
        attribute_lost_precision(replayer, attribution, options, groups, survey);
    add_up(survey, std::move(attribution.findings), groups);

    if (survey.differing > 0) {
        const std::string noun = subject.picture_size() ? "pixel" : "element";
        survey.notes.push_back(
            fmt::format("Under watch, {} other bits than in the untouched build, "
                        "so a hidden NaN there may be missed or miscounted.",
                        counted(survey.differing, noun + " has", noun + "s have")));
    }
    return survey;
}

}  // namespace nancast
