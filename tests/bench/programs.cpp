// What nancast adds to a user's whole program. The programs time their own launches.
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/error.h"
#include "base/text.h"
#include "bench/command.h"
#include "bench/sections.h"
#include "compile/nvcc.h"
#include "cuda/card.h"
#include "program/build.h"
#include "program/examples.h"
#include "support/process.h"

namespace nancast::bench {
namespace {

/// The NUMBER of each line "LABEL NUMBER UNIT" that the program printed as an error.
std::vector<double> printed_figures(const test::Outcome& run, std::string_view label) {
    std::vector<double> figures;
    for (const std::string_view line : split(run.err, '\n')) {
        const std::vector<std::string_view> words = split(line, ' ');
        if (words.size() == 3 && words[0] == label)
            figures.push_back(std::stod(std::string(words[1])));
    }
    return figures;
}

/// One source file, built once and run in several ways.
class TimedProgram {
public:
    TimedProgram(const Bench& bench, bool on_gpu, const std::string& name, std::string_view text)
        : report_(bench.report),
          on_gpu_(on_gpu),
          file_(folder_.write(name, text)),
          executable_(program::build_program({{file_}}, {}, on_gpu ? cuda::card().arch : "sm_90")
                          .executable) {}

    const Path& executable() const { return executable_; }

    /// With no monitor. Off the GPU it still needs the stand-in runtime.
    test::Outcome plain(const Words& arguments) const {
        const std::string preload = on_gpu_ ? "" : program::preloaded_library("runtime").string();
        return run(Words{"env", "LD_PRELOAD=" + preload, executable_} + arguments);
    }

    /// Without the driver's cache, so that every run pays for compiling the watched copies.
    test::Outcome watched(const Words& arguments) const {
        test::Outcome outcome =
            run(Words{"env", "CUDA_CACHE_DISABLE=1", test::nancast_program(), "explain", "--json",
                      "--device", on_gpu_ ? "gpu" : "emulator", file_, "--"} +
                arguments);
        const nlohmann::json summary = nlohmann::json::parse(outcome.out).at("program");
        if (summary.at("exit_status") != 0) fail("{} failed: {}", file_, trim(outcome.err));
        if (!summary.at("unchecked").empty())
            report_.fault("launches were not watched: " + summary["unchecked"].dump());
        return outcome;
    }

private:
    test::Outcome run(const Words& words) const {
        test::Outcome outcome = test::run_program(words);
        if (outcome.status != 0) fail("{} failed: {}", file_, trim(outcome.err));
        return outcome;
    }

    Report& report_;
    bool on_gpu_;
    test::ScratchFolder folder_;
    std::string file_;
    Path executable_;
};

/// The goals are a GPU's.
void gpu_goal(Report& report, bool on_gpu, const std::string& pointer, double value, double most) {
    if (on_gpu) {
        report.at_most(pointer, value, most);
    } else {
        report.figure(pointer, value);
    }
}

struct TracerTimes {
    double frame_ms;    ///< The mean of those after the first.
    double one_off_ms;  ///< The set-up, and what the first frame takes more.
};

TracerTimes report_tracer(Report& report, const std::string& how, const test::Outcome& run) {
    const std::string at = "/programs/tracer/" + how;
    const std::vector<double> frames = printed_figures(run, "render");
    const double set_up = report.figure(at + "/set_up_ms", printed_figures(run, "set-up").at(0));
    const double first = report.figure(at + "/first_frame_ms", frames.at(0));
    const double later = std::accumulate(frames.begin() + 1, frames.end(), 0.0);
    const double frame = report.figure(at + "/frame_ms", later / double(frames.size() - 1));
    return {frame, set_up + first - frame};
}

void measure_memcheck(Report& report, const Words& command, double plain_ms) {
    constexpr int timed_out = 124, not_found = 127;
    const Path beside_nvcc = nvcc_path().parent_path() / "compute-sanitizer";
    const std::string tool = exists(beside_nvcc) ? beside_nvcc.string() : "compute-sanitizer";
    const test::Outcome run = test::run_program(
        Words{"timeout", "--kill-after=2", "12", tool, "--tool", "memcheck"} + command);
    if (run.status != 0) {
        report.skip("memcheck", run.status == not_found   ? "compute-sanitizer is not installed"
                                : run.status == timed_out ? "it took over 12 s"
                                                          : std::string(trim(run.out + run.err)));
        return;
    }
    report.figure("/programs/tracer/memcheck/ratio",
                  report_tracer(report, "memcheck", run).frame_ms / plain_ms);
}

void measure_tracer(const Bench& bench, bool on_gpu) {
    Report& report = bench.report;
    const TimedProgram tracer(bench, on_gpu, "path-tracer.cu",
                              program::find_program_example("path-tracer")->text);
    const std::string size = on_gpu ? "1200x800" : "48x30";
    const auto frames = [&](int after_first) {
        return Words{"--time", "--size", size, "--frames", std::to_string(1 + after_first)};
    };
    report.set("/programs/tracer/size", size);
    const Words arguments = frames(bench.repeats(on_gpu ? 20 : 2));
    const test::Outcome alone = tracer.plain(arguments), under = tracer.watched(arguments);
    if (under.err.find(alone.out) == std::string::npos)
        report.fault("the path tracer's checksum changed under nancast");
    const TracerTimes plain = report_tracer(report, "plain", alone);
    const TracerTimes watched = report_tracer(report, "nancast", under);
    report.figure("/programs/tracer/nancast/one_off_ms", watched.one_off_ms - plain.one_off_ms);
    gpu_goal(report, on_gpu, "/programs/tracer/nancast/ratio", watched.frame_ms / plain.frame_ms,
             3);
    if (on_gpu && bench.options.peers)
        measure_memcheck(report, Words{tracer.executable()} + frames(3), plain.frame_ms);
}

void measure_tiny_launches(const Bench& bench, bool on_gpu) {
    Report& report = bench.report;
    const std::string at = "/programs/launch/";
    const TimedProgram launches(bench, on_gpu, "launches.cu", launches_program());
    const test::Outcome plain = launches.plain({"20000"}), watched = launches.watched({"20000"});
    const auto time = [](const test::Outcome& run, const char* which) {
        return printed_figures(run, which).at(0);
    };
    const double alone = report.figure(at + "plain_us", time(plain, "later"));
    const double added = report.figure(at + "nancast_us", time(watched, "later")) - alone;
    gpu_goal(report, on_gpu, at + "added_us", added, 100);
    report.figure(at + "one_off_ms", (time(watched, "first") - time(plain, "first") - added) / 1e3);

    // A peak from the first launch could hide growth below it, so the present size is held too.
    for (const std::string kind : {"peak", "resident"}) {
        const std::vector<double> kibibytes = printed_figures(watched, kind);
        const auto megabytes = [&](size_t index, const char* name) {
            return report.figure(at + kind + name, kibibytes.at(index) * 1024 / 1e6);
        };
        const double early = megabytes(0, "_megabytes_at_2000");
        const double late = megabytes(1, "_megabytes_at_20000");
        gpu_goal(report, on_gpu, at + kind + "_growth_megabytes", late - early, 1);
    }
}

void measure_training(Report& report) {
    if (test::run_program({"python3", "-c", "import torch"}).status != 0)
        return report.skip("training", "PyTorch is not installed");
    const auto step_ms = [](const Words& before) {
        const Path scripts = test::source_path("tests/program/python");
        const test::Outcome run = test::run_program(Words{"env", "-C", scripts} + before +
                                                    Words{"python3", "intersect.py", "training"});
        if (run.status != 0) fail("the training loop failed: {}", trim(run.err));
        return printed_figures(run, "step").at(0);
    };
    const std::string at = "/programs/training/";
    const double plain = report.figure(at + "plain_step_ms", step_ms({}));
    const double watched =
        report.figure(at + "nancast_step_ms", step_ms({test::nancast_program(), "explain", "--"}));
    report.at_most(at + "ratio", watched / plain, 1.5);
}

}  // namespace

void measure_programs(const Bench& bench) {
    const bool on_gpu = bench.workspace.find_device(DeviceKind::gpu) != nullptr;
    bench.report.set("/programs/device", std::string(on_gpu ? "gpu" : "emulator"));
    measure_tracer(bench, on_gpu);
    measure_tiny_launches(bench, on_gpu);
    if (on_gpu) measure_training(bench.report);
}

}  // namespace nancast::bench
