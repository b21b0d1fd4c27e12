#include "raydebug/frames.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/inputs.h"
#include "base/text.h"
#include "cli/programs.h"
#include "programdebug/against.h"
#include "programdebug/reproducer.h"
#include "raycast/request/options.h"
#include "raydebug/reproducer.h"

namespace nancast {
namespace {

/// For --against and --repro with no --pixel.
PixelPosition first_example(const Explanation& explanation) {
    for (const Finding& finding : explanation.findings) {
        if (finding.pixel) return position_of(*finding.pixel);
    }
    fail("no pixel has a finding: choose one for --against or --repro with --pixel X,Y");
}

void check_reproducer_file(const Path& path) {
    if (extension_of(path) != ".cu") fail("--repro: {} must end in .cu", path.string());
    require_writable(path);
}

void read_precision(Invocation& call) {
    call.request.precision = call.has("precision") || call.has("tolerance");
    read_tolerance(call);
}

int run_explain(Invocation& call) {
    read_precision(call);
    std::optional<PixelPosition> pixel = call.parsed("pixel", parse_pixel);
    const std::optional<Variant> other = call.parsed("against", parse_variant);
    const std::optional<std::string> reproducer = call.value("repro");
    if (reproducer) check_reproducer_file(*reproducer);
    Job job = call.workspace.job_for(call.request);
    Device& device = call.workspace.device_for(call.request, job, true);
    print_notes(job.notes);
    // One pixel needs no -G build on the GPU.
    prepare_passes(device, job, {.unwritten = !pixel});
    const KernelReport kernel = report_on_kernel(job);
    print_warnings(kernel);
    print_notes(kernel.notes);

    Explanation explanation =
        pixel ? explain_pixel(device, job, *pixel) : explain_frame(device, job);
    // The emulator may have taken over from a GPU that faulted.
    Device& working = call.workspace.device(explanation.executor->is_gpu() ? DeviceKind::gpu
                                                                           : DeviceKind::emulator);
    if (!pixel && (other || reproducer)) pixel = first_example(explanation);
    if (other) explanation.divergence = find_divergence(working, job, *pixel, *other);
    if (reproducer) {
        const Reproducer made = make_reproducer(working, job, *pixel, Path(*reproducer).filename());
        write_output(*reproducer, made.source);
        explanation.notes.insert(explanation.notes.end(), made.notes.begin(), made.notes.end());
    }

    print_notes(explanation.notes);
    if (call.json) {
        explanation.notes.insert(explanation.notes.begin(), job.notes.begin(), job.notes.end());
        Json json = explanation_json(explanation);
        json["kernel"] = kernel_json(kernel);
        if (reproducer) json["reproducer"] = *reproducer;
        print_json(json);
    } else {
        fmt::print("{}", explanation_text(explanation));
        if (reproducer) fmt::print("Wrote {}, for pixel {},{}.\n", *reproducer, pixel->x, pixel->y);
    }
    return fail_on_status(call.request, flags_of(explanation));
}

/// "X", "X,Y" or "X,Y,Z".
ptx::Dim3 parse_position(std::string_view text) {
    std::array<uint32_t, 3> numbers{};
    const std::vector<std::string_view> parts = split(text, ',');
    for (size_t i = 0; i < parts.size(); ++i) {
        const std::optional<uint32_t> number = text_as<uint32_t>(trim(parts[i]));
        if (!number || i == numbers.size()) fail("'{}' is not X,Y,Z, such as 7,2,0", text);
        numbers[i] = *number;
    }
    return {numbers[0], numbers[1], numbers[2]};
}

/// For --against and --repro with no thread.
Thread first_thread(const Explanation& explanation) {
    for (const Finding& finding : explanation.findings) {
        if (finding.thread) return *finding.thread;
    }
    fail("no thread has a finding: choose one for --against or --repro with --thread or --pixel");
}

int explain_program(Invocation& call) {
    read_precision(call);
    const std::optional<Variant> other = call.parsed("against", parse_variant);
    const std::optional<std::string> reproducer = call.value("repro");
    if (reproducer) check_reproducer_file(*reproducer);
    const std::optional<PixelPosition> pixel = call.parsed("pixel", parse_pixel);
    const std::optional<ptx::Dim3> inside = call.parsed("thread", parse_position);
    const std::optional<ptx::Dim3> block = call.parsed("block", parse_position);
    if (pixel && (inside || block)) fail("give --pixel, or --thread and --block, and not both");
    const program::PictureRequest wanted = requested_picture(call);

    using Form = program::Program::Form;
    if (other && form_of(call) == Form::capture)
        fail("--against: a capture holds one build of its program");
    if (reproducer && form_of(call) != Form::sources)
        fail(
            "--repro needs the program's source files as the subject; --capture saves a launch of "
            "any program");

    program::DebuggedProgram debugged = debug_program(call);
    const std::optional<program::MarkedPicture> marked =
        debugged.picture(wanted, pixel.has_value());
    std::optional<Thread> thread;
    if (pixel && marked) thread = marked->picture.thread_at({pixel->x, pixel->y});
    if (inside || block) {
        const ptx::Dim3 first{0, 0, 0};
        thread = {debugged.shown_launch(), {block.value_or(first), inside.value_or(first)}};
    }
    const std::string saved =
        save_capture(call, debugged, thread ? thread->launch : debugged.shown_launch());
    Explanation explanation =
        thread ? debugged.explain_thread(thread->launch, thread->id) : debugged.explanation();
    if (!thread && (other || reproducer)) thread = first_thread(explanation);
    if (other) explanation.divergence = thread_divergence(debugged, *thread, *other);
    if (reproducer) {
        const auto [source, notes] =
            reproduce_block(debugged, *thread, Path(*reproducer).filename());
        write_output(*reproducer, source);
        explanation.notes.insert(explanation.notes.end(), notes.begin(), notes.end());
    }

    print_notes(explanation.notes);
    if (call.json) {
        Json json = program_json(debugged), rest = explanation_json(explanation);
        if (marked) json["picture"] = picture_json(*marked);
        for (const char* key : {"device", "differing_under_watch"}) rest.erase(key);
        json.update(rest);
        if (!saved.empty()) json["capture"] = *call.value("capture");
        if (reproducer) json["reproducer"] = *reproducer;
        print_json(json);
    } else {
        fmt::print("{}", run_text(debugged));
        if (marked) fmt::print("The picture is {}.\n", marked->picture.description());
        if (explanation.story) fmt::print("Thread {}\n", thread_position(*thread));
        fmt::print("{}{}", explanation_body(explanation), saved);
        if (reproducer)
            fmt::print("Wrote {}, for thread {}.\n", *reproducer, thread_position(*thread));
    }
    return program_status(call, debugged);
}

const CommandRegistration explain_command(
    {"explain",
     "Say where the NaNs came from",
     subject_operand,
     SharedOptions::all,
     {{"pixel", 0, "X,Y", "Tell this pixel's whole story"},
      {"precision", 0, "", "Also find outputs that are wrong and finite"},
      tolerance_option,
      {"against", 0, "SPEC", "Find the first line at which this variant's values differ"},
      {"repro", 0, "FILE.cu",
       "Write the pixel, or a program's block, as one file that needs only nvcc"}},
     "nancast explain tracer.cu -- --samples 4\n"
     "nancast explain --capture bad.nancap -- python train.py\n"
     "nancast explain --example unwritten-cross\n"
     "nancast explain --example far-sphere --precision\n"
     "nancast explain bunny.ply --kernel mine.cu --pixel 31,7 --against debug\n"
     "nancast explain bunny.ply --kernel mine.cu --repro bug.cu",
     run_explain,
     options_for_programs({{"thread", 0, "X,Y,Z", "Tell this thread's whole story"},
                           {"block", 0, "X,Y,Z", "That thread's block; 0,0,0 by default"}}),
     explain_program});

}  // namespace
}  // namespace nancast
