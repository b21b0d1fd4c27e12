#include <future>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "cli/command.h"
#include "cli/programs.h"
#include "compile/includes.h"
#include "golden/program_request.h"
#include "raycast/request/option_values.h"
#include "raycast/request/options.h"
#include "viewer/viewer.h"

namespace nancast {
namespace {

#if NANCAST_VIEWER

auto number_between(float least, float most) {
    return [=](std::string_view text) {
        const auto value = float(option_value::number(text));
        if (value < least || value > most) fail("{} is not between {} and {}", text, least, most);
        return value;
    };
}

Size window_size(std::string_view text) {
    const Size size = option_value::size(text);
    if (size.width < 320 || size.height < 240 || size.width > 16384 || size.height > 16384) {
        fail("{} is not between 320x240 and 16384x16384", text);
    }
    return size;
}

/// The viewer writes its state before it has read its files, so it would learn of a clash too late.
void read_inputs_ahead(const Invocation& call) {
    try {
        const Job job = call.workspace.job_for(call.request);
        if (job.kernel) find_includes(*job.kernel);
    } catch (const Error&) {
        // The viewer meets the same error, and reports it in its own way.
        return;
    }
}

ViewerOptions viewer_options(Invocation& call) {
    read_tolerance(call);
    ViewerOptions options;
    options.request = call.request;
    options.against = call.parsed("against", parse_variant);
    options.pixel = call.parsed("pixel", parse_pixel);
    options.window = call.parsed("window", window_size);
    options.ui_scale = call.parsed("ui-scale", number_between(0.5F, 4));
    options.exposure = call.parsed("exposure", number_between(-most_stops, most_stops)).value_or(0);
    options.state_file = call.value("state").value_or("");
    if (call.has("measure") && (call.is_program || !call.sources.empty()))
        fail("--measure turns the camera, and so needs a mesh");
    return options;
}

int show(Invocation& call, const ViewerOptions& options) {
    const ViewerOutcome outcome = run_viewer(call.workspace, options);
    if (call.json) print_json(Json::parse(outcome.state));
    return fail_on_status(call.request, outcome.found);
}

int view_images(Invocation& call) {
    if (call.sources.size() > 2 || !std::ranges::all_of(call.sources, is_image_file))
        fail("give one image or two, and nothing else; rays for a mesh go after --rays");
    for (const RequestOption& option : request_options()) {
        if (call.has(option.name) && option.name != "fail-on" && option.name != "no-highlight")
            fail("--{}: an image has no use for it", option.name);
    }
    if (call.has("against")) fail("--against: an image has no variants; give a second image");
    ViewerOptions options = viewer_options(call);
    options.images = call.sources;
    std::ranges::for_each(options.images, note_input);
    return show(call, options);
}

int view_program(Invocation& call) {
    ViewerOptions options = viewer_options(call);
    options.program = {requested_program(call), requested_picture(call),
                       call.parsed("launch", parse_launch)};
    options.program->program.checks_all = call.has("check-all");
    if (options.against && form_of(call) == program::Program::Form::capture)
        fail("--against: a capture holds one build of its program");
    if (call.has("capture")) fail("--capture: in the viewer, Ctrl+T saves the launch on show");
    return show(call, options);
}

int run_view(Invocation& call) {
    if (!call.sources.empty()) return view_images(call);
    const ViewerOptions options = viewer_options(call);
    if (std::filesystem::is_regular_file(options.state_file)) read_inputs_ahead(call);

    // On another thread, so that the window doesn't wait for the driver.
    const std::future<void> noted = std::async(std::launch::async, [&] {
        if (!call.request.device) print_notes(call.workspace.notes_on_gpu());
    });
    const auto frame_count = [](std::string_view text) {
        return int(option_value::whole_number(text, 1, 1'000'000));
    };
    if (const auto frames = call.parsed("measure", frame_count)) {
        const auto figures = measure_viewer(call.workspace, options, *frames);
        if (call.json) print_json(figures);
        for (const auto& [name, value] : figures.items()) {
            if (!call.json) fmt::print("{:<23}{}\n", name, value.dump());
        }
        return 0;
    }
    return show(call, options);
}

#else

int run_view(Invocation&) {
    fail_device("this build has no viewer; `nancast render -o picture.png` needs none");
}

constexpr auto view_program = run_view;

#endif

const CommandRegistration view_command(
    {"view",
     "Look at a mesh, a program or an image, and click a NaN for its line",
     {"MESH",
      "OBJ, PLY, STL, glTF or GLB; a CUDA program's sources, with its arguments after --; "
      "-- COMMAND; a .nancap; or one or two of .exr, .hdr, .npy and .png"},
     SharedOptions::all,
     {{"against", 0, "SPEC", "Compare with a second variant"},
      {"pixel", 0, "X,Y", "Open this pixel's explanation"},
      {"exposure", 0, "STOPS", "Brighten the shaded view"},
      tolerance_option,
      {"window", 0, "WxH", "The window's size. Without --size, the picture fills the room in it"},
      {"ui-scale", 0, "FACTOR", "The size of text and widgets; the monitor's own by default"},
      {"state", 0, "FILE", "Keep the viewer's state and its widgets' places there, as JSON"},
      {"measure", 0, "FRAMES",
       "Orbit, switch a variant and reload a kernel; print the times, and quit"}},
     "nancast view bunny.ply --kernel mine.cu\n"
     "nancast view --example fused-root --against strict\n"
     "nancast view tracer.cu -- --samples 4\n"
     "nancast view before.exr after.exr",
     run_view,
     options_for_programs(),
     view_program,
     true});

}  // namespace
}  // namespace nancast
