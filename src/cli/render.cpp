#include <future>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "cli/programs.h"
#include "image/exr.h"
#include "image/npy.h"
#include "image/png.h"
#include "raycast/picture.h"
#include "raycast/request/options.h"
#include "raydebug/frames.h"

namespace nancast {
namespace {

/// The driver takes longer to start than most meshes take to read, so both go on at once.
std::future<double> start_driver(const Invocation& call) {
    return std::async(std::launch::async, [&call] {
        const Stopwatch stopwatch;
        call.workspace.find_device(call.request.device.value_or(DeviceKind::gpu));
        return stopwatch.milliseconds();
    });
}

std::string error_legend_text() {
    std::string text = "Digits lost:";
    for (int digits = 0; digits <= float_digits; ++digits) {
        const Rgb8 color = display_color({digits_lost_color(digits), 0}, {Show::error});
        text += fmt::format("  {} #{:02x}{:02x}{:02x}", digits, color.r, color.g, color.b);
    }
    return text + "\n";
}

Json error_legend_json() {
    Json legend = Json::array();
    for (int digits = 0; digits <= float_digits; ++digits) {
        const Rgb8 color = display_color({digits_lost_color(digits), 0}, {Show::error});
        legend.push_back({{"color", {color.r, color.g, color.b}}, {"digits_lost", digits}});
    }
    return legend;
}

void print_summary(const WatchedFrame& watched, const Job& job, const Device& device,
                   Request request) {
    const Frame& frame = watched.frame;
    const Counts& counts = frame.counts;
    fmt::print("{} ({}), {}, {}x{} in {:.2f} ms: {} hit, {} NaN, {} Inf\n",
               device_name(frame.device), device.description(), variant_name(frame.variant),
               job.size.width, job.size.height, frame.milliseconds, counted(counts.hit, "pixel"),
               with_commas(counts.nan), with_commas(counts.inf));
    if (counts.hidden > 0)
        fmt::print("{} had a hidden NaN, which never reached the picture\n",
                   counted(counts.hidden, "pixel"));
    if (counts.uninitialised > 0)
        fmt::print("{} read an unwritten value\n", counted(counts.uninitialised, "pixel"));
    if (job.show == Show::origin) fmt::print("{}", legend_text(watched.findings));
    if (job.show == Show::error) fmt::print("{}", error_legend_text());
    const bool is_imprecise = (flags_of(watched.findings) & flag::precision) != 0;
    if (is_imprecise) fmt::print("Some pixels are wrong and finite\n");
    if ((flags_of(counts) & flag::trouble) == 0 && !is_imprecise) return;
    request.fail_on.reset();
    fmt::print("To see why: {}{}\n", command_line("explain", request),
               is_imprecise ? fmt::format(" --tolerance {}", request.tolerance) : "");
}

Json legend_json(const std::vector<Finding>& findings) {
    Json legend = Json::array();
    for (const Finding& finding : findings) {
        legend.push_back({{"color", {finding.color.r, finding.color.g, finding.color.b}},
                          {"pixels", finding.pixels.value_or(finding.elements)},
                          {"cause", name_of(finding.cause)},
                          {"file", finding.where.file},
                          {"line", finding.where.line},
                          {"hidden", finding.hidden}});
    }
    return legend;
}

Path requested_output(const Invocation& call) {
    const std::optional<std::string> output = call.value("output");
    if (!output) fail("render needs an output: -o FILE.png, .exr or .npy");
    require_frame_file(*output);
    return *output;
}

int run_render(Invocation& call) {
    read_tolerance(call);
    const Path output = requested_output(call);

    const Stopwatch whole;
    Stopwatch phase;
    std::future<double> driver_time = start_driver(call);
    Job job = call.workspace.job_for(call.request);
    const double read_time = phase.lap();
    Device& device = call.workspace.device_for(call.request, job);
    print_notes(job.notes);
    const Preparation preparation = device.prepare(job);
    const KernelReport kernel = report_on_kernel(job);
    print_warnings(kernel);
    print_notes(kernel.notes);

    phase.lap();
    const WatchOptions options{.unwritten = job.show == Show::origin ||
                                            fail_on_status(call.request, flag::uninitialised) != 0};
    const WatchedFrame watched = render_checked(device, job, options);
    const Frame& frame = watched.frame;
    print_notes(watched.notes);
    const double render_time = phase.lap();
    save_frame(output, frame, {job.show, call.request.highlight});

    if (call.json) {
        std::vector<std::string> notes = job.notes;
        notes.insert(notes.end(), kernel.notes.begin(), kernel.notes.end());
        notes.insert(notes.end(), watched.notes.begin(), watched.notes.end());
        Json json = {{"device", device_name(frame.device)},
                     {"variant", variant_name(frame.variant)},
                     {"size", {job.size.width, job.size.height}},
                     {"pixels", frame.counts},
                     {"notes", notes}};
        if (!options.unwritten) json["pixels"].erase("uninitialised");
        if (job.kernel) json["kernel"] = kernel_json(kernel);
        if (job.show == Show::origin) json["legend"] = legend_json(watched.findings);
        if (job.show == Show::error) json["legend"] = error_legend_json();
        json["time_ms"] = {{"driver", driver_time.get()},    {"read", read_time},
                           {"compile", preparation.compile}, {"upload", preparation.upload},
                           {"tree", preparation.tree},       {"kernel", frame.milliseconds},
                           {"render", render_time},          {"write", phase.lap()},
                           {"total", whole.milliseconds()}};
        print_json(json);
    } else {
        print_summary(watched, job, device, call.request);
    }
    return fail_on_status(call.request, flags_of(frame.counts) | flags_of(watched.findings));
}

int render_program(Invocation& call) {
    read_tolerance(call);
    const Path output = requested_output(call);
    const program::PictureRequest wanted = requested_picture(call);
    program::DebuggedProgram debugged = debug_program(call);
    const program::MarkedPicture marked = debugged.picture(wanted, true).value();
    const std::string saved = save_capture(call, debugged, marked.picture.subject->capture->launch);
    const Explanation explanation = debugged.explanation();
    const bool shows_origin = call.request.show == Show::origin;
    const std::string extension = extension_of(output);
    write_output(output, extension == ".exr"   ? encode_exr(marked.colors)
                         : extension == ".npy" ? encode_npy(marked.colors)
                         : shows_origin
                             ? encode_png(origin_image(marked, explanation.findings))
                             : encode_png(display_image(marked, call.request.highlight)));

    print_notes(explanation.notes);
    const Json picture = picture_json(marked);
    if (call.json) {
        Json json = program_json(debugged);
        json["size"] = picture["size"];
        json["pixels"] = {{"nan", picture["nan"]}, {"inf", picture["inf"]}};
        json["picture"] = picture;
        if (!saved.empty()) json["capture"] = *call.value("capture");
        json["legend"] = legend_json(explanation.findings);
        json["notes"] = explanation.notes;
        print_json(json);
    } else {
        fmt::print("{}The picture is {}: {} NaN, {} Inf\n{}", run_text(debugged),
                   marked.picture.description(), with_commas(picture["nan"]),
                   with_commas(picture["inf"]), saved);
        if (shows_origin) fmt::print("{}", legend_text(explanation.findings));
        if (!explanation.findings.empty()) {
            fmt::print("{}. To see why: {}\n", counted(explanation.findings.size(), "finding"),
                       program_command_line("explain", call, call.request.variant));
        }
    }
    return program_status(call, debugged);
}

const CommandRegistration render_command(
    {"render",
     "Write one image, with no display",
     subject_operand,
     SharedOptions::all,
     {{"output", 'o', "FILE", "A .png, or raw floats as .exr or .npy"}, tolerance_option},
     "nancast render tracer.cu -o out.png\n"
     "nancast render bunny.ply --size 1920x1080 --ao 8 -o bunny.png\n"
     "nancast render bunny.ply --kernel mine.cu --variant fast-math --fail-on nan -o out.png\n"
     "nancast render bunny.ply --rays rays.npy --show depth -o depth.npy",
     run_render,
     options_for_programs(),
     render_program});

}  // namespace
}  // namespace nancast
