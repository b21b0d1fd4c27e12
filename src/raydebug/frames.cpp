#include "raydebug/frames.h"

#include "base/activity.h"
#include "base/error.h"
#include "diagnose/replay/replayer.h"
#include "raycast/kernel/views.h"
#include "raycast/picture.h"
#include "raycast/request/options.h"
#include "raydebug/ray_faults.h"

namespace nancast {
namespace {

bool needs_watching(const Job& job) {
    return job.kernel != nullptr || job.show == Show::origin;
}

WatchOptions options_for(const Job& job, WatchOptions options) {
    options.tolerance = job.tolerance;
    options.judge_alarm = judge_ray_alarm;
    return options;
}

/// Renders the frame, and gives the run that the watched one is compared with.
std::unique_ptr<Run> render_untouched(Device& device, const Job& job, Frame& frame) {
    if (device.executor().is_gpu()) {
        auto run = device.executor().run(device.workload(job, Device::Purpose::picture));
        frame = read_frame(job, device.kind(), *run);
        return run;
    }
    // The cpu device has no runs, so a workload with no launch lends the frame to the emulator.
    frame = device.render(job);
    const auto lent = [](const auto& image) {
        return Buffer{"", Buffer::Kind::lent, std::span(image.pixels).size_bytes(),
                      image.pixels.data()};
    };
    return emulator().run({nullptr, {lent(frame.pixels), lent(frame.hits)}});
}

}  // namespace

void prepare_passes(Device& device, const Job& job, const WatchOptions& options) {
    const FrameSubject subject(job, device);
    prepare_passes(subject, subject.scope(), device.executor(), options);
}

void prepare_watch(Device& device, const Job& job, const WatchOptions& options) {
    if (needs_watching(job)) prepare_passes(device, job, options);
    device.prepare(job);
}

WatchedFrame watch_frame(Device& device, const Job& asked, const WatchOptions& options) {
    // An error is judged beside its pixel's real neighbours.
    Job job = asked;
    if (job.show == Show::error) job.show = Show::shaded;
    WatchedFrame watched;
    Frame& frame = watched.frame;
    const std::unique_ptr<Run> run = render_untouched(device, job, frame);
    const FrameSubject subject(job, device);
    Scope scope = subject.scope();
    scope.variant = frame.variant;
    Replayer replayer(subject, scope, {device.executor(), *run}, options.unwritten);
    Survey found = survey(replayer, frame.counts, options_for(job, options));

    watched.origins = Image<uint16_t>(frame.pixels.size);
    for (const Survey::Stretch& stretch : found.stretches) {
        const U32 flags =
            (stretch.hidden ? flag::hidden : 0) | (stretch.uninitialised ? flag::uninitialised : 0);
        for (U32 i = stretch.elements.begin; i < stretch.elements.end; ++i) {
            watched.origins.pixels[i] = static_cast<uint16_t>(stretch.findings[0] + 1);
            if (flags != 0) frame.pixels.pixels[i].flags |= flags;
        }
    }
    watched.errors = std::move(found.errors);
    frame.counts.hidden = found.hidden;
    frame.counts.uninitialised = found.uninitialised;
    static_cast<Diagnosis&>(watched) = std::move(found);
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

Vec3 digits_lost_color(double digits) {
    const auto heat = static_cast<float>(digits / float_digits);
    return heat_color(heat) + Vec3{0.02F, 0.05F, 0.22F} * unit_range(1 - 2 * heat);
}

void paint_errors(WatchedFrame& watched) {
    std::vector<Pixel>& pixels = watched.frame.pixels.pixels;
    for (size_t i = 0; i < pixels.size(); ++i) {
        const double error = i < watched.errors.size() ? watched.errors[i] : 0;
        pixels[i].color = error == 0 && (pixels[i].flags & flag::hit) == 0
                              ? Vec3{0, 0, 0}
                              : digits_lost_color(std::max(0.0, float_digits + std::log10(error)));
    }
}

WatchedFrame render_checked(Device& device, const Job& job, const WatchOptions& options) {
    const Activity activity(fmt::format("rendering as {} on the {} device",
                                        variant_name(job.variant), device_name(device.kind())));
    WatchedFrame watched;
    if (needs_watching(job)) {
        watched = watch_frame(device, job, options);
    } else {
        watched.frame = device.render(job);
    }
    if (job.show == Show::origin) paint_origins(watched);
    if (job.show == Show::error) paint_errors(watched);
    if (job.show == Show::problems) paint_problems(*job.model, watched.frame);
    return watched;
}

FrameSubject shaded_subject(Device& device, Job job) {
    job.show = Show::shaded;
    return {std::move(job), device};
}

Explanation explain_frame(Device& device, const Job& job, const WatchOptions& options) {
    const FrameSubject subject = shaded_subject(device, job);
    return explain(subject, subject.scope(), device.executor(), options_for(job, options));
}

Explanation explain_pixel(Device& device, const Job& job, PixelPosition pixel) {
    const FrameSubject subject = shaded_subject(device, job);
    return explain_pixel(subject, subject.scope(), device.executor(), {pixel.x, pixel.y},
                         options_for(job, {}));
}

Divergence find_divergence(Device& device, const Job& job, PixelPosition pixel,
                           const Variant& other) {
    const FrameSubject subject = shaded_subject(device, job);
    return find_divergence(subject, subject.scope(), device.executor(), {pixel.x, pixel.y}, other);
}

U32 flags_of(const std::vector<Finding>& findings) {
    U32 flags = 0;
    for (const Finding& finding : findings) {
        if (finding.cause == Cause::race) flags |= flag::race;
        if (finding.cause == Cause::uninitialised) flags |= flag::uninitialised;
        if (is_of_precision(finding.cause)) flags |= flag::precision;
    }
    return flags;
}

U32 flag_of(Symptom symptom) {
    constexpr U32 flags[] = {0, flag::nan, flag::inf, flag::hidden, flag::uninitialised};
    return flags[static_cast<size_t>(symptom)];
}

}  // namespace nancast
