// The viewer section: `nancast view --measure` in a real window.
#include <cstdlib>

#include "base/error.h"
#include "bench/command.h"
#include "bench/sections.h"

namespace nancast::bench {
namespace {

/// The window has room for a 1080p picture between the panels.
CommandRun measure_view(const Job& job, const Words& more) {
    const test::ScratchFolder folder;
    return run_command(folder,
                       Words{"view", "--window=2560x1344"} + view_words(folder, job) + more);
}

}  // namespace

void measure_viewer(const Bench& bench) {
    if (NANCAST_VIEWER == 0) fail_device("this build has no viewer");
    if (std::getenv("DISPLAY") == nullptr) fail_device("there is no display");
    Report& report = bench.report;

    Job small = bench.subject();
    small.size = {640, 480};
    const CommandRun slow = measure_view(small, {"--device=emulator", "--measure=30"});
    report.set("/viewer/renderer", slow.text("/renderer"));
    report.say("  " + slow.text("/renderer"));
    report.at_least("/viewer/emulator_panel_fps", slow.number("/refining_fps"), 30);
    report.figure("/viewer/emulator_refine_ms", slow.number("/refine_ms"));

    const Job large = bench.large_subject();
    const CommandRun run = measure_view(large, {"--device=gpu", "--measure=40"});
    if (run.number("/shown_size/0") < large.size.width) report.fault("the picture was scaled down");
    if (run.number("/whole_frames") < run.number("/frames")) {
        report.say(fmt::format("  only {} of {} frames showed their own finished picture",
                               run.number("/whole_frames"), run.number("/frames")));
    }
    if (!run.flag("/magnifier")) report.fault("the magnifier was not on");
    report.set("/viewer/zero_copy", run.flag("/zero_copy"));
    report.say(run.flag("/zero_copy") ? "  zero-copy" : "  through a copy");
    for (const std::string part : {"/panels_ms", "/wait_ms", "/present_ms", "/kernel_ms"})
        report.figure("/viewer" + part, run.number(part));
    report.at_most("/viewer/frame_ms", run.number("/frame_ms"), 2);
    report.at_most("/viewer/switch_frames", run.number("/switch_frames"), 2);
    report.at_most("/viewer/reload_ms", run.number("/reload_ms"), 300);
    report.at_most("/viewer/slowest_busy_frame_ms", run.number("/slowest_busy_frame_ms"), 100);
    report.at_most("/viewer/idle_passes", run.number("/idle_passes"), 0);

    const test::ScratchFolder folder;
    const CommandRun marked = measure_view(
        large, {"--device=gpu", "--measure=40", "--kernel", folder.write("lit.cu", lit_kernel()),
                fmt::format("--param=0={}", large.size.area() / 2)});
    if (marked.number("/nan") == 0) report.fault("the frame has no NaN to highlight");
    report.figure("/viewer/with_nan/nan_pixels", marked.number("/nan"));
    report.figure("/viewer/with_nan/kernel_ms", marked.number("/kernel_ms"));
    report.at_most("/viewer/with_nan/frame_ms", marked.number("/frame_ms"), 2);
}

}  // namespace nancast::bench
