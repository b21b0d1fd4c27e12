#include <future>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "cli/command.h"
#include "render/options.h"
#include "render/picture.h"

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

void print_summary(const Frame& frame, const Device& device, const Request& request) {
    const PixelCounts& counts = frame.counts;
    fmt::print("{} ({}), {}, {}x{} in {:.3g} ms: {} hit, {} NaN, {} Inf\n",
               device_name(frame.device), device.description(), variant_name(frame.variant),
               frame.pixels.size.width, frame.pixels.size.height, frame.milliseconds,
               counted(counts.hit, "pixel"), with_commas(counts.nan), with_commas(counts.inf));
    if ((counts.flags() & flag::trouble) == 0) return;
    fmt::print("To see why: {}\n", command_line("explain", request));
}

int run_render(Invocation& call) {
    const std::optional<std::string> output = call.value("output");
    if (!output) fail("render needs an output: -o FILE.png, .exr or .npy");
    require_frame_file(*output);

    const Stopwatch whole;
    Stopwatch phase;
    std::future<double> driver_time = start_driver(call);
    Job job = call.workspace.job_for(call.request);
    const double read_time = phase.lap();
    Device& device = call.workspace.device_for(call.request, job);
    print_notes(job.notes);
    const Preparation preparation = device.prepare(job);
    phase.lap();
    Frame frame = device.render(job);
    if (job.show == Show::problems) paint_problems(*job.model, frame);
    const double render_time = phase.lap();
    save_frame(*output, frame, {job.show, call.request.highlight});

    const PixelCounts& counts = frame.counts;
    if (call.json) {
        print_json({{"device", device_name(frame.device)},
                    {"variant", variant_name(frame.variant)},
                    {"size", {job.size.width, job.size.height}},
                    {"pixels",
                     {{"hit", counts.hit},
                      {"nan", counts.nan},
                      {"inf", counts.inf},
                      {"hidden", counts.hidden},
                      {"uninitialised", counts.uninitialised}}},
                    {"notes", job.notes},
                    {"time_ms",
                     {{"driver", driver_time.get()},
                      {"read", read_time},
                      {"compile", preparation.compile},
                      {"upload", preparation.upload},
                      {"tree", preparation.tree},
                      {"kernel", frame.milliseconds},
                      {"render", render_time},
                      {"write", phase.lap()},
                      {"total", whole.milliseconds()}}}});
    } else {
        print_summary(frame, device, call.request);
    }
    return fail_on_status(call.request, counts.flags());
}

const CommandRegistration render_command(
    {"render",
     "Write one image, with no display",
     "MESH",
     "OBJ, PLY, STL, glTF or GLB; the demo scene without one",
     SharedOptions::all,
     {{"output", 'o', "FILE", "A .png, or raw floats as .exr or .npy"}},
     "nancast render bunny.ply --size 1920x1080 --ao 8 -o bunny.png\n"
     "nancast render bunny.ply --kernel mine.cu --variant fast-math --fail-on nan -o out.png\n"
     "nancast render bunny.ply --rays rays.npy --show depth -o depth.npy",
     run_render});

}  // namespace
}  // namespace nancast
