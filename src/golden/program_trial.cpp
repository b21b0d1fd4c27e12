#include "golden/program_trial.h"

#include <algorithm>

#include "base/text.h"
#include "base/version.h"
#include "cuda/card.h"
#include "golden/judge.h"
#include "programdebug/report.h"
#include "raydebug/frames.h"

namespace nancast {
namespace {

/// The end of what the program wrote to one stream, under a heading; nothing if it wrote nothing.
std::string stream_ending(const Path& file, std::string_view stream) {
    constexpr size_t most_bytes = 2000;
    std::string text = exists(file) ? read_file(file) : "";
    if (trim(text).empty()) return "";
    if (text.size() > most_bytes) text = "..." + text.substr(text.size() - most_bytes);
    const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; };
    std::ranges::replace_if(text, is_control, '?');
    return fmt::format("\nThe program's standard {}:\n{}", stream, trim(text));
}

program::PictureRequest picture_request(const TestCase& test) {
    const ProgramRequest& written = test.program;
    program::PictureRequest request;
    if (!written.buffer.empty()) request = parse_buffer(written.buffer);
    if (!written.format.empty()) request.format = program::parse_format(written.format);
    request.size = test.request.size;
    return request;
}

/// A program has no misses, so every pixel is a hit.
Frame frame_of_picture(const program::MarkedPicture& marked) {
    Frame frame;
    frame.pixels = Image<Pixel>(marked.colors.size);
    for (size_t i = 0; i < frame.pixels.pixels.size(); ++i) {
        const auto [r, g, b] = marked.colors.pixels[i];
        const Symptom symptom = marked.symptoms.pixels[i];
        const U32 trouble = symptom == Symptom::nan   ? flag::nan
                            : symptom == Symptom::inf ? flag::inf
                                                      : 0;
        frame.pixels.pixels[i] = {{r, g, b}, flag::hit | trouble};
    }
    return frame;
}

Counts picture_counts(const Frame& frame, const Explanation& explanation) {
    Counts counts = count_pixels(frame.pixels.pixels);
    for (const Finding& finding : explanation.findings) {
        if (finding.symptom == Symptom::hidden) counts.hidden += finding.pixels.value_or(0);
        if (finding.cause == Cause::uninitialised)
            counts.uninitialised += finding.pixels.value_or(0);
    }
    return counts;
}

/// For the findings that `judge` can't see in the picture's counts, such as another launch's.
void forbid_other_findings(const TestCase& test, const Explanation& explanation,
                           TestResult& result) {
    const U32 forbidden = watched_failures(test) |
                          (test.request.fail_on.value_or(0) & (flag::race | flag::precision)) |
                          (test.expect_nan ? 0 : flag::nan | flag::inf);
    const U32 found = flags_of(explanation) & forbidden & ~flags_of(result.counts);
    const std::pair<U32, const char*> kinds[] = {
        {flag::nan, "a kernel leaves a NaN in memory, and expect_nan is not set"},
        {flag::inf, "a kernel leaves an Inf in memory, and expect_nan is not set"},
        {flag::hidden, "a kernel swallows a NaN"},
        {flag::uninitialised, "a kernel reads an unwritten value"},
        {flag::race, "a kernel has a race"},
        {flag::precision, "a kernel loses precision"}};
    for (const auto& [kind, reason] : kinds) {
        if ((found & kind) != 0) result.reasons.emplace_back(reason);
    }
}

}  // namespace

ProgramTrial::ProgramTrial(const TestCase& test, std::optional<DeviceKind> device,
                           TestResult& result)
    : test_(test), result_(result) {
    Request request = test.request;
    if (device) request.device = device;
    if (request.device == DeviceKind::cpu) fail("a program needs the gpu or the emulator");
    const ProgramRequest& written = test.program;
    program_ = {{written.files, request.include_folders, request.defines, written.nvcc_flags},
                written.arguments,
                request.variant};
    program_.timeout = request.timeout;
    program_.only = written.only;
    program_.folder = test.folder;
    try {
        for (const std::string& note : choose_device(request, program_))
            result.notes.push_back("note: " + note);
        result.device = device_name(this->device());
        const std::string warnings =
            build_program(program_.sources, program_.variant, program_.arch).notes;
        if (!warnings.empty()) result.notes.emplace_back(trim(warnings));
    } catch (const Error& error) {
        result.device_missing = error.kind() == ErrorKind::device;
        throw;
    }
}

std::optional<Snapshot> ProgramTrial::run() {
    program_.tolerance = test_.request.precision_tolerance();
    const TemporaryFolder folder;
    const program::RunOptions options{.streams = ChildStreams::none,
                                      .output_file = folder.path() / "output",
                                      .error_file = folder.path() / "error"};
    const auto printed = [&] {
        return stream_ending(options.output_file, "output") +
               stream_ending(options.error_file, "error");
    };
    std::optional<uint64_t> launch;
    if (!test_.program.launch.empty()) launch = parse_launch(test_.program.launch);
    std::optional<program::DebuggedProgram> debugged;
    try {
        debugged.emplace(program_, options, launch);
    } catch (const Error& error) {
        fail("{}{}", error.what(), printed());
    }
    for (const auto& [kernel, launches, reason] : debugged->unchecked())
        result_.notes.push_back(fmt::format("note: {} was not checked: {}", kernel, reason));

    std::optional<program::MarkedPicture> marked;
    if (!debugged->has_failed()) marked = debugged->picture(picture_request(test_), true);
    const Explanation explanation = debugged->explanation();
    for (const std::string& note : explanation.notes) result_.notes.push_back("note: " + note);
    if (!explanation.findings.empty()) result_.explanation = explanation_body(explanation);
    if (!marked) {
        const program::ProgramRun& run = debugged->run();
        result_.verdict = Verdict::failed;
        result_.reasons.push_back(run.end.succeeded() ? "a kernel stopped"
                                                      : "the program " + end_text(run));
        result_.explanation += printed();
        return std::nullopt;
    }
    // The grid of threads stays the same whatever the program computes.
    if (marked->picture.is_grid())
        fail("no picture was found; name it with the keys buffer, format and size");

    const Frame frame = frame_of_picture(*marked);
    result_.counts = picture_counts(frame, explanation);
    forbid_other_findings(test_, explanation, result_);
    Snapshot snapshot = take_snapshot(frame, {Show::shaded, test_.request.highlight});
    // A program's values are shown as they are, where the ray caster's are linear.
    snapshot.colors = test_.request.show == Show::origin
                          ? origin_image(*marked, explanation.findings)
                          : display_image(*marked, test_.request.highlight);
    snapshot.made_with = {
        {"options", test_.options},
        {"device", program_.on_gpu ? fmt::format("gpu ({})", cuda::card().name) : "emulator"},
        {"toolchain", fmt::format("nancast {}, nvcc, {}", version(), program_.arch)}};
    return snapshot;
}

}  // namespace nancast
