#include "diagnose/explain.h"

#include <algorithm>
#include <set>

#include "base/activity.h"
#include "base/error.h"
#include "diagnose/causes/causes.h"
#include "diagnose/replay/counterpart.h"
#include "diagnose/replay/replayer.h"

namespace nancast {
namespace {

PixelStory story_of(Replayer& replayer, const Workload& workload, const Run& run, Point pixel) {
    const Replay& replay = replayer.own(replayer.subject.element_at(replayer.scope, pixel));
    PixelStory story{};
    story.pixel = pixel;
    story.written = run.stop ? replay.written : read_element(workload, run, replay.element);
    if (replay.is_faithful) {
        story.printed = replay.history.printed;
        story.values = values_by_line(replayer, replay);
        for (const EventId id : replay.history.outputs) story.outputs.push_back(replay.value(id));
        for (const EventId id : replay.history.handovers)
            story.handovers.push_back(replay.value(id));
    }
    story.facts = replayer.subject.facts(pixel, story.written, story.outputs, story.handovers);
    return story;
}

Agreement agreement_of(const Replayer& replayer) {
    if (!replayer.untouched.executor.is_gpu()) return Agreement::no_gpu;
    if (replayer.unfaithful > 0) return Agreement::different;
    return replayer.faithful > 0 ? Agreement::same : Agreement::not_replayed;
}

/// With a pixel, only that one's findings count.
Explanation explain_on(Executor& executor, const Subject& subject, const Scope& scope,
                       std::optional<Point> pixel, const WatchOptions& options) {
    const Activity activity(executor.is_gpu() ? "running the kernel on the GPU"
                                              : "running the kernel in the emulator");
    Explanation explanation;
    explanation.executor = &executor;
    explanation.variant = scope.variant;
    explanation.size = subject.picture_size();

    const Workload workload = untouched_workload(subject, scope, executor);
    const std::unique_ptr<Run> run = executor.run(workload, options.abandon);
    Replayer replayer(subject, scope, {executor, *run}, options.unwritten);
    if (const std::optional<StoppedLaunch>& stop = run->stop) {
        const size_t element = subject.element_of(scope, {stop->launch, stop->thread});
        if (stop->kind == ptx::Stop::Kind::unsupported) {
            fail_device("{}",
                        describe_stop(*workload.code, *stop, subject.element_name(scope, element)));
        }
        explanation.has_stopped = true;
        explanation.findings = {stop_finding(replayer, *stop, element)};
        const bool is_endless = explanation.findings[0].cause == Cause::endless_loop;
        if (pixel && !is_endless) explanation.story = story_of(replayer, workload, *run, *pixel);
        return explanation;
    }

    std::optional<ElementRange> only;
    if (pixel) {
        const auto element = static_cast<uint32_t>(subject.element_at(scope, *pixel));
        only = {element, element + 1};
    }
    explanation.counts = subject.count(workload, *run, executor, only);
    Survey found = survey(replayer, explanation.counts, options, only);
    if (pixel) explanation.story = story_of(replayer, workload, *run, *pixel);
    explanation.counts.hidden = found.hidden;
    explanation.counts.uninitialised = found.uninitialised;
    static_cast<Diagnosis&>(explanation) = std::move(found);
    explanation.agreement = agreement_of(replayer);
    if (pixel && replayer.unfaithful > 0) {
        explanation.notes.emplace_back(
            "The pixel's replay did not give its bits, so its values are left out.");
    }
    if (!executor.is_gpu() && replayer.used_approximation &&
        (pixel || !explanation.findings.empty())) {
        explanation.notes.emplace_back(
            "The kernel has approximate instructions. "
            "The emulator follows an H100 in these, and another card's last bits may differ.");
    }
    return explanation;
}

Explanation explain_anywhere(Executor& executor, const Subject& subject, Scope scope,
                             std::optional<Point> pixel, const WatchOptions& options) {
    try {
        prepare_passes(subject, scope, executor, options);
        return explain_on(executor, subject, scope, pixel, options);
    } catch (const Error& error) {
        if (!executor.is_gpu() || error.kind() == ErrorKind::input) throw;
        // A limit in seconds that suits the GPU would stop the emulator anywhere.
        scope.timeout.reset();
        Explanation explanation = explain_on(emulator(), subject, scope, pixel, options);
        if (explanation.findings.empty()) throw;
        const std::string_view message = error.what();
        explanation.notes.push_back(fmt::format("The emulator took over from the GPU: {}",
                                                message.substr(0, message.find('\n'))));
        return explanation;
    }
}

}  // namespace

/// The last few values that each of the user's lines passed on, after its first that is not finite.
/// Where a line ran for several primitives, only those for the one that the pixel shows.
std::vector<Link> values_by_line(Replayer& replayer, const Replay& replay) {
    constexpr size_t most_for_a_line = 3;
    const int64_t shown = replay.primitive_at(ptx::unknown_value).number;
    const auto is_shown = [&](EventId id) {
        if (shown < 0) return true;
        const Label met = replay.primitive_at(id);
        return met.number == shown && !met.is_aside;
    };
    const auto is_first_bad = [&](EventId id) {
        return !std::isfinite(replay.value(id).value()) &&
               (is_shown(id) || replay.subject.sample_of(replay, id) > 0U);
    };
    const MovedEvents moved = replayer.consults_debug && !replay.build->module().is_debug()
                                  ? MovedEvents(replay, replayer.debug(replay.element))
                                  : MovedEvents();
    std::vector<Link> links;
    for (const LineValues& line : line_values(replay, moved)) {
        if (!line.is_users) continue;
        // A line that only stores what it computed passes nothing on.
        const std::vector<EventId>& values = line.all.empty()         ? line.integers
                                             : line.passed_on.empty() ? line.all
                                                                      : line.passed_on;
        std::set<EventId> chosen;
        if (const auto bad = std::ranges::find_if(line.all, is_first_bad); bad != line.all.end())
            chosen.insert(*bad);
        for (auto id = values.rbegin(); id != values.rend() && chosen.size() < most_for_a_line;
             ++id) {
            if (is_shown(*id)) chosen.insert(*id);
        }
        for (const EventId id : chosen) {
            // The optimiser counts in its own ways, which would mean nothing to the user.
            if (line.all.empty() && !replay.build->module().is_debug() &&
                counterparts(replay, id, replayer.debug(replay.element)).empty())
                continue;
            Link link = replayer.link(replay, id);
            if (const auto move = moved.under_debug.find(id); move != moved.under_debug.end())
                link.stack = moved.debug->stack(move->second);
            link.sample = replay.subject.sample_of(replay, id);
            // Several events of an optimised call may stand for it.
            const bool repeats = replay.is_call(id) && !links.empty() &&
                                 formula(links.back()) == formula(link) &&
                                 links.back().turns == link.turns;
            if (link.result && !repeats) links.push_back(std::move(link));
        }
    }
    return links;
}

std::vector<Number> color_of(std::span<const Written> written) {
    if (written.empty()) return std::vector<Number>(3);
    std::vector<Number> color;
    for (uint32_t i = 0; i < written[0].layout.words; ++i) {
        if (written[0].layout.is_float(i)) color.push_back({written[0].words[i]});
    }
    return color;
}

Explanation explain(const Subject& subject, const Scope& scope, Executor& executor,
                    const WatchOptions& options) {
    Explanation explanation = explain_anywhere(executor, subject, scope, std::nullopt, options);
    for (const NamedInput& input : subject.rejected_inputs()) {
        Finding& finding = explanation.findings.emplace_back();
        blame_input(finding, input);
        finding.primitive = input.primitive;
    }
    std::ranges::stable_sort(explanation.findings, comes_first);
    return explanation;
}

Explanation explain_pixel(const Subject& subject, const Scope& scope, Executor& executor,
                          Point pixel, const WatchOptions& options) {
    Scope part = scope_around(subject, scope, pixel);
    // Only its neighbours tell a pixel that lost precision from one on a silhouette.
    if (options.tolerance) part.part.reset();
    return explain_anywhere(executor, subject, part, pixel, options);
}

}  // namespace nancast
