#include "viewer/scene/analyser.h"

#include "raycast/code/kernel_report.h"
#include "raycast/picture.h"

namespace nancast::viewer {
namespace {

constexpr double milliseconds_to_stand = 150;

Image<Rgba8> marks_of(WatchedFrame& watched, Show show) {
    const bool has_origins = !watched.findings.empty() && !watched.origins.pixels.empty();
    if (show == Show::error ? watched.errors.empty() : !has_origins) return {};
    if (show == Show::origin) paint_origins(watched);
    if (show == Show::error) paint_errors(watched);
    const Image<Pixel>& pixels = watched.frame.pixels;
    Image<Rgba8> marks(pixels.size);
    for (size_t i = 0; i < marks.pixels.size(); ++i) {
        const Pixel& pixel = pixels.pixels[i];
        if (show == Show::error) {
            marks.pixels[i] = mark_of(display_color(pixel, {show}));
        } else if (show == Show::origin) {
            if (watched.origins.pixels[i] != 0)
                marks.pixels[i] = mark_of(display_color(pixel, {show, false}));
        } else if ((pixel.flags & flag::trouble) != 0 &&
                   (pixel.flags & (flag::nan | flag::inf)) == 0) {
            marks.pixels[i] = hidden_mark;
        }
    }
    return marks;
}

std::vector<std::string> notes_on_kernel(const Job& job) {
    std::vector<std::string> notes = report_on_kernel(job).notes;
    // The first note names the user's functions, which the scene panel shows already.
    if (job.kernel) notes.erase(notes.begin());
    return notes;
}

void watch_into(Analysis& analysis, Device& device, const Job& job, const std::stop_token& stop) {
    WatchedFrame watched = watch_frame(device, job, {.abandon = stop});
    const std::vector<Pixel>& pixels = watched.frame.pixels.pixels;
    analysis.counts = watched.frame.counts;
    analysis.spots = find_spots(flagged_pixels(pixels, flag::nan | flag::inf), job.size);
    analysis.hidden_spots = find_spots(flagged_pixels(pixels, flag::trouble), job.size);
    analysis.marks = marks_of(watched, job.show);
    analysis.diagnosis = std::move(watched);
}

}  // namespace

std::pair<Device&, Job> diagnosis_of(Workspace& workspace, const Shot& shot) {
    const bool on_gpu = shot.setup->device->kind() == DeviceKind::gpu;
    Job job = shot.job;
    job.variant = shot.variant();
    return {workspace.device(on_gpu ? DeviceKind::gpu : DeviceKind::emulator), std::move(job)};
}

void explain_into(Inspected& inspected, Workspace& workspace,
                  const std::optional<Variant>& against) {
    const auto [device, job] = diagnosis_of(workspace, inspected.shot);
    inspected.explanation = explain_pixel(device, job, inspected.pixel);
    if (against)
        inspected.explanation.divergence = find_divergence(device, job, inspected.pixel, *against);
    inspected.add_sources(kernel_source(job, Entry::plain));
}

void Analyser::update(const Canvas& canvas) {
    const Shot& shot = canvas.attempt(0);
    if (shot != current_) {
        current_ = shot;
        standing_.lap();
        worker_.cancel();
    }
    const Picture& shown = canvas.pictures()[0];
    const std::optional<Error>& failure = canvas.failure(0);
    const bool has_ended =
        failure ? failure->kind() == ErrorKind::device : shown.finished() && shown.shot == shot;
    is_due_ = has_ended && last_.shot != shot;
    if (!is_due_) return;
    if (!failure && !shot.job.kernel && (flags_of(shown.counts) & flag::trouble) == 0) {
        Analysis clean;
        clean.shot = shot;
        clean.kernel_notes = notes_on_kernel(shot.job);
        take(std::move(clean));
    } else if (!worker_.busy() && standing_.milliseconds() > milliseconds_to_stand) {
        start(shot, failure.has_value());
    }
}

void Analyser::start(const Shot& shot, bool has_faulted) {
    const auto analysis = std::make_shared<Analysis>();
    analysis->shot = shot;
    const auto finish = [this, analysis] { take(std::move(*analysis)); };
    worker_.start(
        [this, analysis, has_faulted, finish](const std::stop_token& stop) -> Worker::Finish {
            const auto [device, job] = diagnosis_of(workspace_, analysis->shot);
            analysis->kernel_notes = notes_on_kernel(job);
            try {
                if (!has_faulted) {
                    watch_into(*analysis, device, job, stop);
                    return finish;
                }
            } catch (const Error& error) {
                // The -G build may fault where the picture's didn't.
                if (error.kind() != ErrorKind::device || stop.stop_requested()) throw;
            }
            analysis->diagnosis = explain_frame(device, job, {.abandon = stop});
            return finish;
        },
        [this, analysis](const Error& error) {
            analysis->error = error.what();
            analysis->marks = {};
            take(std::move(*analysis));
        });
}

void Analyser::take(Analysis&& analysis) {
    last_ = std::move(analysis);
    is_due_ = false;
    analysed_(last_);
}

}  // namespace nancast::viewer
