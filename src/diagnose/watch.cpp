#include "diagnose/watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "base/error.h"
#include "base/text.h"
#include "diagnose/survey/passes.h"
#include "diagnose/survey/survey.h"
#include "raycast/picture.h"

namespace nancast {
namespace {

bool needs_watching(const Job& job) {
    return job.kernel != nullptr || job.show == Show::origin;
}

void prepare_pass(WatchingDevice* gpu, Build& build, Pass pass) {
    const Build::Patched& patched = build.patched(pass, gpu != nullptr);
    if (gpu != nullptr) gpu->prepare_patched(patched.kernel);
}

}  // namespace

void fail_if_abandoned(const std::stop_token& abandon) {
    if (abandon.stop_requested()) fail_device("the work was abandoned");
}

void prepare_passes(Device& device, const Job& job, const WatchOptions& options) {
    std::future<void> checking;
    if (job.kernel && options.unwritten) {
        checking = std::async(std::launch::async, [&] {
            prepare_pass(gpu_for_unwritten(as_gpu(device), job),
                         *Build::for_checking(checking_job(job)), Pass::unwritten);
        });
    }
    // On the GPU, this compiles the PTX along with the cubin.
    if (as_gpu(device) != nullptr) device.prepare(job);
    prepare_pass(as_gpu(device), *Build::of(job), Pass::nans);
    if (checking.valid()) checking.get();
}

void prepare_watch(Device& device, const Job& job, const WatchOptions& options) {
    if (needs_watching(job)) prepare_passes(device, job, options);
    device.prepare(job);
}

WatchedFrame watch_frame(Device& device, const Job& job, const WatchOptions& options) {
    WatchedFrame watched;
    Frame& frame = watched.frame = device.render(job);
    Job as_run = job;
    as_run.variant = frame.variant;
    Replays replays(as_run);
    Survey survey = survey_frame(
        replays, {as_gpu(device), frame.pixels, frame.counts.inf > 0, frame.milliseconds},
        {0, static_cast<U32>(frame.pixels.pixels.size())}, options);
    watched.origins = Image<uint16_t>(frame.pixels.size);
    for (const Survey::Stretch& stretch : survey.stretches) {
        for (U32 i = stretch.pixels.begin; i < stretch.pixels.end; ++i) {
            watched.origins.pixels[i] = static_cast<uint16_t>(stretch.finding + 1);
            if (stretch.flags != 0) frame.pixels.pixels[i].flags |= stretch.flags;
        }
    }
    frame.counts.hidden = survey.hidden;
    frame.counts.uninitialised = survey.uninitialised;
    static_cast<Diagnosis&>(watched) = std::move(survey);
    return watched;
}

void paint_origins(WatchedFrame& watched) {
    for (size_t i = 0; i < watched.origins.pixels.size(); ++i) {
        const size_t origin = watched.origins.pixels[i];
        if (origin == 0) continue;
        const Rgb8 color = watched.findings[origin - 1].color;
        watched.frame.pixels.pixels[i].color = Vec3{color.r, color.g, color.b} / 255;
    }
}

WatchedFrame render_checked(Device& device, const Job& job, const WatchOptions& options) {
    WatchedFrame watched;
    if (needs_watching(job)) {
        watched = watch_frame(device, job, options);
    } else {
        watched.frame = device.render(job);
    }
    if (job.show == Show::origin) paint_origins(watched);
    if (job.show == Show::problems) paint_problems(*job.model, watched.frame);
    return watched;
}

std::string legend_text(const std::vector<Finding>& findings) {
    std::string text;
    for (const Finding& finding : findings) {
        if (finding.pixels == 0) continue;
        const Rgb8 color = finding.color;
        text += fmt::format("  #{:02x}{:02x}{:02x}  {:>9}  {}\n", color.r, color.g, color.b,
                            with_commas(finding.pixels), headline(finding));
    }
    return text;
}

}  // namespace nancast
