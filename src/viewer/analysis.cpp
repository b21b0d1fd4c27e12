#include "viewer/analysis.h"

#include "raycast/code/kernel_report.h"
#include "raycast/picture.h"

namespace nancast::viewer {
namespace {

constexpr Rgb8 hidden_color{255, 152, 32};
constexpr double milliseconds_to_stand = 150;

Image<Rgba8> marks_of(WatchedFrame& watched, Show show) {
    if (watched.findings.empty() || watched.origins.pixels.empty()) return {};
    if (show == Show::origin) paint_origins(watched);
    const Image<Pixel>& pixels = watched.frame.pixels;
    Image<Rgba8> marks(pixels.size);
    for (size_t i = 0; i < marks.pixels.size(); ++i) {
        const Pixel& pixel = pixels.pixels[i];
        const bool is_hidden =
            (pixel.flags & flag::trouble) != 0 && (pixel.flags & (flag::nan | flag::inf)) == 0;
        if (show == Show::origin ? watched.origins.pixels[i] == 0 : !is_hidden) continue;
        const Rgb8 color =
            show == Show::origin ? display_color(pixel, {show, false}) : hidden_color;
        marks.pixels[i] = {color.r, color.g, color.b, 255};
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

void Analyser::update(const Shot& shot, Need need) {
    if (shot != current_) {
        current_ = shot;
        standing_.lap();
        worker_.cancel();
    }
    is_due_ = need != Need::not_yet && last_.shot != shot;
    if (!is_due_) return;
    if (need == Need::nothing) {
        Analysis clean;
        clean.shot = shot;
        clean.kernel_notes = notes_on_kernel(shot.job);
        take(std::move(clean));
    } else if (!worker_.busy() && standing_.milliseconds() > milliseconds_to_stand) {
        start(shot, need);
    }
}

void Analyser::start(const Shot& shot, Need need) {
    const auto analysis = std::make_shared<Analysis>();
    analysis->shot = shot;
    const auto finish = [this, analysis] { take(std::move(*analysis)); };
    worker_.start(
        [this, analysis, need, finish](const std::stop_token& stop) -> Worker::Finish {
            const auto [device, job] = diagnosis_of(workspace_, analysis->shot);
            analysis->kernel_notes = notes_on_kernel(job);
            try {
                if (need == Need::watch) {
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
    if (!analysis.marks.pixels.empty())
        marks_.write(analysis.marks.size, analysis.marks.pixels.data());
    last_ = std::move(analysis);
    is_due_ = false;
    analysed_(last_);
}

}  // namespace nancast::viewer
