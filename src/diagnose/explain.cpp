#include "diagnose/explain.h"

#include <algorithm>

#include "base/error.h"
#include "diagnose/causes/causes.h"
#include "diagnose/causes/inputs.h"
#include "diagnose/replay/line_values.h"
#include "diagnose/survey/passes.h"
#include "diagnose/survey/survey.h"
#include "raycast/emulation.h"
#include "raycast/kernel/camera_ray.h"

namespace nancast {
namespace {

/// The last few values that each of the user's lines passed on. Of `intersect`, those of the hit.
std::vector<Link> values_by_line(Replays& replays, const Replay& replay) {
    constexpr size_t most_for_a_line = 3;
    const int hit = replay.output.hit.triangle;
    std::vector<Link> links;
    for (LineValues& line : line_values(replay)) {
        if (!line.is_users) continue;
        std::vector<EventId> last;
        for (auto id = line.passed_on.rbegin();
             id != line.passed_on.rend() && last.size() < most_for_a_line; ++id) {
            if (hit == no_triangle || replay.triangle_at(*id) == hit)
                last.insert(last.begin(), *id);
        }
        for (const EventId id : last) links.push_back(replays.link(replay, id));
    }
    return links;
}

PixelStory story_of(Replays& replays, const WatchingDevice* gpu, PixelPosition pixel) {
    const Replay& replay = replays.own(pixel);
    const Job& job = replays.job;
    const PixelOutput seen =
        gpu != nullptr ? gpu->untouched_pixel(index_in_region(job, pixel)) : replay.output;
    PixelStory story{pixel,
                     primary_ray(host_frame_data(job), frame_settings(job), pixel),
                     seen.hit.triangle,
                     {seen.hit.t, 0, 0},
                     seen.pixel.color,
                     seen.pixel.flags,
                     replay.history.printed,
                     values_by_line(replays, replay)};
    if (const std::vector<EventId>& outputs = replay.history.outputs; outputs.size() == 6) {
        story.hit.u = static_cast<float>(replay.result(outputs[4]).value());
        story.hit.v = static_cast<float>(replay.result(outputs[5]).value());
    }
    return story;
}

Agreement agreement_of(const Replays& replays, const WatchingDevice* gpu) {
    if (gpu == nullptr) return Agreement::no_gpu;
    if (replays.outputs.empty()) return Agreement::not_replayed;
    const bool agree = std::ranges::all_of(replays.outputs, [&](const auto& replayed) {
        const PixelOutput &ours = replayed.second, theirs = gpu->untouched_pixel(replayed.first);
        return same_pixel(ours.pixel, theirs.pixel) && same_bits(ours.hit.t, theirs.hit.t) &&
               ours.hit.triangle == theirs.hit.triangle;
    });
    return agree ? Agreement::same : Agreement::different;
}

/// `gpu` may be null. With a pixel, only that one's findings count.
Explanation explain_on(WatchingDevice* gpu, const Job& job, std::optional<PixelPosition> pixel,
                       const WatchOptions& options) {
    Explanation explanation;
    explanation.device = gpu != nullptr ? DeviceKind::gpu : DeviceKind::emulator;
    explanation.variant = job.variant;
    explanation.size = job.size;
    Replays replays(job);
    EmulatedFrame emulated;
    double milliseconds = 0;
    if (gpu != nullptr) {
        const FrameSummary untouched = gpu->render_untouched(job);
        explanation.counts = untouched.counts;
        milliseconds = untouched.milliseconds;
    } else {
        emulated = emulate_frame(job, *Build::of(job)->untouched, nullptr, options.abandon);
        explanation.counts = count_pixels(emulated.pixels.pixels);
    }
    if (emulated.stop) {
        const auto& [stop, at] = *emulated.stop;
        if (stop.kind == ptx::Stop::Kind::unsupported) {
            fail_device("{}", describe_stop(Build::of(job)->module(), stop, at));
        }
        explanation.counts = {};
        explanation.has_stopped = true;
        explanation.findings = {stop_finding(replays, stop, at)};
        const bool is_endless = explanation.findings[0].cause == Cause::endless_loop;
        if (pixel && !is_endless) explanation.story = story_of(replays, gpu, *pixel);
        return explanation;
    }
    const auto first = static_cast<U32>(pixel ? index_in_region(job, *pixel) : 0);
    const PixelRange range{first, pixel ? first + 1 : static_cast<U32>(job.region_size().area())};
    Survey survey = survey_frame(
        replays, {gpu, emulated.pixels, explanation.counts.inf > 0, milliseconds}, range, options);
    if (pixel) {
        PixelStory& story = explanation.story.emplace(story_of(replays, gpu, *pixel));
        const Pixel flagged{story.color, story.flags};
        explanation.counts = count_pixels({&flagged, 1});
        if (!survey.stretches.empty()) story.flags |= survey.stretches[0].flags;
    }
    explanation.counts.hidden = survey.hidden;
    explanation.counts.uninitialised = survey.uninitialised;
    static_cast<Diagnosis&>(explanation) = std::move(survey);
    explanation.agreement = agreement_of(replays, gpu);
    if (gpu == nullptr && replays.used_approximation && (pixel || !explanation.findings.empty())) {
        explanation.notes.emplace_back(
            "The kernel has approximate instructions. The emulator follows an H100 in these, and "
            "another card's last bits may differ.");
    }
    return explanation;
}

/// A fault on the GPU says nothing of its place, so the emulator looks for it.
Explanation explain_anywhere(Device& device, Job job, std::optional<PixelPosition> pixel,
                             const WatchOptions& options) {
    job.show = Show::shaded;
    WatchingDevice* gpu = as_gpu(device);
    try {
        prepare_passes(device, job, options);
        return explain_on(gpu, job, pixel, options);
    } catch (const Error& error) {
        if (gpu == nullptr || error.kind() == ErrorKind::input) throw;
        // A limit in seconds that suits the GPU would stop the emulator anywhere.
        job.timeout.reset();
        Explanation explanation = explain_on(nullptr, job, pixel, options);
        if (explanation.findings.empty()) throw;
        const std::string_view message = error.what();
        explanation.notes.push_back(fmt::format("The emulator took over from the GPU: {}",
                                                message.substr(0, message.find('\n'))));
        return explanation;
    }
}

}  // namespace

Explanation explain_frame(Device& device, const Job& job, const WatchOptions& options) {
    Explanation explanation = explain_anywhere(device, job, std::nullopt, options);
    for (Finding& finding : left_out_faces(job.model->mesh())) {
        explanation.findings.push_back(std::move(finding));
    }
    std::ranges::stable_sort(explanation.findings, comes_first);
    return explanation;
}

Explanation explain_pixel(Device& device, const Job& job, PixelPosition pixel) {
    return explain_anywhere(device, job_around(job, pixel), pixel, {});
}

}  // namespace nancast
