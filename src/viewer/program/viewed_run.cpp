#include "viewer/program/viewed_run.h"

#include "base/error.h"
#include "base/text.h"
#include "programdebug/against.h"
#include "programdebug/report.h"
#include "programdebug/reproducer.h"
#include "raydebug/frames.h"

namespace nancast::viewer {
namespace {

Source source_with_texts(program::DebuggedProgram& debugged) {
    ProgramFiles files = debugged.run().files;
    files.texts = std::make_shared<const ProgramFiles::Texts>(debugged.users_texts());
    return program::program_source(std::move(files));
}

std::string extent_text(ptx::Dim3 size) {
    return size.z > 1   ? fmt::format("{}x{}x{}", size.x, size.y, size.z)
           : size.y > 1 ? fmt::format("{}x{}", size.x, size.y)
                        : std::to_string(size.x);
}

/// By their names, each of which is made unique.
std::vector<std::pair<std::string, const program::CapturedMemory*>> buffers_of(
    const program::CaptureSubject& subject) {
    std::vector<std::pair<std::string, const program::CapturedMemory*>> buffers;
    std::map<std::string, int> uses;
    for (const program::CapturedMemory& memory : subject.capture->memory) {
        if (memory.is_heap || memory.before.size == 0) continue;
        const std::string& name = subject.name_of(memory);
        const int use = ++uses[name];
        buffers.emplace_back(use == 1 ? name : fmt::format("{} ({})", name, use), &memory);
    }
    return buffers;
}

/// Bytes keep no NaN, so their flags come from the findings.
void add_findings(LaunchView& view, const program::MarkedPicture& marked) {
    Analysis& analysis = view.analysis;
    std::vector<Pixel>& pixels = view.still.colors.pixels;
    analysis.marks = Image<Rgba8>(view.still.size);
    for (size_t i = 0; i < pixels.size(); ++i) {
        const Symptom symptom = marked.symptoms.pixels[i];
        const size_t origin = marked.origins.pixels[i];
        const bool is_hidden = symptom == Symptom::none && origin != 0 &&
                               analysis.diagnosis.findings[origin - 1].symptom != Symptom::none;
        pixels[i].flags |= symptom == Symptom::nan   ? flag::nan
                           : symptom == Symptom::inf ? flag::inf
                           : is_hidden               ? flag::hidden
                                                     : 0;
        analysis.counts.hidden += is_hidden ? 1 : 0;
        if (view.choice.by_origin && origin != 0) {
            analysis.marks.pixels[i] = mark_of(analysis.diagnosis.findings[origin - 1].color);
        } else if (is_hidden) {
            analysis.marks.pixels[i] = hidden_mark;
        }
    }
    analysis.spots = find_spots(flagged_pixels(pixels, flag::nan | flag::inf), view.still.size);
    analysis.hidden_spots = find_spots(flagged_pixels(pixels, flag::trouble), view.still.size);
}

}  // namespace

ViewedRun::ViewedRun(const program::Program& program, const program::RunOptions& options)
    : debugged_(program, options, std::nullopt),
      summary(trim(run_text(debugged_))),
      found(debugged_.has_failed() ? ~0U : flags_of(debugged_.explanation())),
      source(source_with_texts(debugged_)) {}

LaunchView ViewedRun::view(const BufferChoice& choice, const program::PictureRequest& request) {
    const std::lock_guard lock(mutex_);
    std::optional<program::Picture> picture;
    if (!choice.launch) picture = debugged_.picture(request, true).value().picture;
    const std::shared_ptr<const program::CaptureSubject> subject =
        picture ? picture->subject : debugged_.subject(*choice.launch);
    if (!picture) picture = program::Picture::find(subject, request);

    LaunchView view{};
    view.choice = choice;
    view.choice.launch = subject->capture->launch;
    view.choice.buffer = BufferChoice::threads;
    view.shape = fmt::format("<<<{}, {}>>>", extent_text(subject->capture->grid),
                             extent_text(subject->capture->block));
    const auto buffers = buffers_of(*subject);
    auto chosen =
        std::ranges::find(buffers, choice.buffer, [](const auto& each) { return each.first; });
    // A launch that writes no picture is shown by what it does write.
    if (chosen == buffers.end() && (!picture || picture->is_grid()))
        chosen = std::ranges::find_if(buffers,
                                      [](const auto& each) { return each.second->is_written(); });
    if (choice.buffer == BufferChoice::threads || (!picture && chosen == buffers.end())) {
        picture = program::Picture::of_threads(subject);
    } else if (chosen != buffers.end() && (!picture || picture->memory != chosen->second)) {
        picture = program::Picture::of_buffer(subject, *chosen->second);
    }
    picture->is_before = choice.is_before && !picture->is_grid();
    for (const auto& [name, memory] : buffers) {
        view.buffers.push_back({name, memory->before.size, memory->is_written()});
        if (memory == picture->memory) view.choice.buffer = name;
    }

    const program::MarkedPicture marked = debugged_.mark(*picture);
    view.picture = *picture;
    view.analysis.diagnosis = debugged_.explanation();
    view.still = {picture->size,
                  [keeps_memory = shared_from_this(), shown = *picture](PixelPosition at) {
                      return shown.channels({at.x, at.y});
                  },
                  picture->description()};
    view.still.read_values();
    add_findings(view, marked);
    return view;
}

void ViewedRun::explain(Inspected& inspected, const Thread& thread,
                        const std::optional<Variant>& against) {
    const std::lock_guard lock(mutex_);
    inspected.explanation = debugged_.explain_thread(thread.launch, thread.id);
    inspected.add_sources(source);
    if (against) inspected.explanation.divergence = thread_divergence(debugged_, thread, *against);
}

std::string ViewedRun::save_capture(const Path& file, uint64_t launch) {
    const std::lock_guard lock(mutex_);
    write_file(file, debugged_.capture_file(launch));
    return fmt::format("Saved {}, with launch {}. It holds the program's code and data",
                       file.string(), launch);
}

std::string ViewedRun::save_reproducer(const Path& file, const Thread& thread) {
    const std::lock_guard lock(mutex_);
    const auto [text, notes] = reproduce_block(debugged_, thread, file.filename());
    write_file(file, text);
    return reproducer_notice(file, notes);
}

}  // namespace nancast::viewer
