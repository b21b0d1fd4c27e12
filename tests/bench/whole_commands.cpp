// The sections that time the shipped program from its start to its end.
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "base/median.h"
#include "bench/command.h"
#include "bench/sections.h"

namespace nancast::bench {
namespace {

constexpr const char* phases[] = {"read", "compile", "upload", "tree", "render", "write"};

/// The mesh, with more of it behind, one after another along -Z.
Mesh row_of_copies(const Model& model, U32 copies) {
    const Mesh& mesh = model.mesh();
    Mesh row;
    for (U32 copy = 0; copy < copies; ++copy) {
        const Vec3 shift{0, 0, -1.1F * model.bounds().extent().z * float(copy)};
        const auto first = static_cast<U32>(row.positions.size());
        for (const Vec3 position : mesh.positions) row.positions.push_back(position + shift);
        for (const auto& [index] : mesh.faces) {
            row.faces.push_back({{first + index[0], first + index[1], first + index[2]}});
        }
    }
    return row;
}

struct RenderCost {
    double over_driver_ms, phases_ms, host_bytes;
};

RenderCost time_render(const Bench& bench, const test::ScratchFolder& folder, const Words& command,
                       const std::string& at, int repeats) {
    Report& report = bench.report;
    const CommandRun run = median_run(folder, command, repeats);
    report.set(at + "/device", run.text("/device"));
    report.figure(at + "/wall_ms", run.milliseconds);
    const double driver = report.figure(at + "/driver_ms", run.number("/time_ms/driver"));
    double sum = 0;
    for (const std::string phase : phases) {
        sum += report.figure(fmt::format("{}/{}_ms", at, phase), run.number("/time_ms/" + phase));
    }
    report.figure(at + "/peak_host_megabytes", run.peak_bytes / 1e6);
    return {run.milliseconds - driver, sum, run.peak_bytes};
}

Words render_words(const test::ScratchFolder& folder, const Job& job) {
    return Words{"render", "-o", folder / "out.png"} + view_words(folder, job);
}

/// Cameras on a circle about the job's target, each a test of its own.
std::string orbit_suite(const Job& job, int tests) {
    const Vec3d target = job.camera.target;
    const Vec3d arm = job.camera.eye - target;
    std::string suite = fmt::format(
        "[defaults]\nmesh = 'mesh.ply'\nsize = '512x512'\nfov = {}\ntarget = '{},{},{}'\n",
        job.camera.fov, target.x, target.y, target.z);
    for (int i = 0; i < tests; ++i) {
        const double angle = 2 * std::numbers::pi * i / tests;
        const double cosine = std::cos(angle);
        const double sine = std::sin(angle);
        const Vec3d eye =
            target + Vec3d{cosine * arm.x + sine * arm.z, arm.y, cosine * arm.z - sine * arm.x};
        suite +=
            fmt::format("[[test]]\nname = 'view-{}'\neye = '{},{},{}'\n", i, eye.x, eye.y, eye.z);
    }
    return suite;
}

}  // namespace

void measure_start_up(const Bench& bench) {
    Report& report = bench.report;
    const test::ScratchFolder folder;
    const Job job = bench.large_subject();
    const Words command = render_words(folder, job);
    report.set("/start_up/triangles", job.model->mesh().faces.size());
    const CommandRun first = run_command(folder, command);
    report.at_most("/start_up/first_run_over_driver_ms",
                   first.milliseconds - first.number("/time_ms/driver"), 400);
    const RenderCost small = time_render(bench, folder, command, "/start_up", bench.repeats(3));
    report.at_most("/start_up/over_driver_ms", small.over_driver_ms, 500);

    Job tenfold = job;
    tenfold.model = std::make_shared<const Model>(row_of_copies(*job.model, 10));
    const RenderCost large =
        time_render(bench, folder, render_words(folder, tenfold), "/tenfold", bench.repeats(3));
    // The phases' sum, since the driver's start hides the reading of a small mesh.
    report.at_most("/tenfold/time_ratio", large.phases_ms / small.phases_ms, 12);
    report.at_most("/tenfold/host_memory_ratio", large.host_bytes / small.host_bytes, 12);
    auto& device = dynamic_cast<StagedDevice&>(bench.best_device(DeviceKind::cpu));
    const auto tree_bytes = [&](const Job& of) { return double(device.rebuild_tree(of).bytes); };
    report.at_most("/tenfold/tree_memory_ratio", tree_bytes(tenfold) / tree_bytes(job), 12);
}

void measure_first_runs(const Bench& bench) {
    const bool has_gpu = bench.workspace.find_device(DeviceKind::gpu) != nullptr;
    const auto first_run = [](const char* command, const char* example) {
        return run_command(test::ScratchFolder(), {command, "--example", example});
    };
    Report& report = bench.report;
    if (has_gpu) {
        report.at_most("/first_runs/explain_ms",
                       first_run("explain", "unwritten-cross").milliseconds, 1500);
        report.at_most("/first_runs/compare_ms", first_run("compare", "fused-root").milliseconds,
                       3000);
    } else {
        report.at_most("/first_runs/explain_cpu_seconds",
                       first_run("explain", "fused-root").cpu_seconds, 3.3);
        report.at_most("/first_runs/compare_cpu_seconds",
                       first_run("compare", "fused-root").cpu_seconds, 10);
    }
}

void measure_variant_loading(const Bench& bench) {
    const test::ScratchFolder folder;
    const Words command{
        "render",    "--size=64x64", "-o",       folder / "out.png",
        "--variant", "fast-math",    "--kernel", folder.write("lit.cu", lit_kernel())};
    const auto load_time = [&] { return run_command(folder, command).number("/time_ms/compile"); };
    bench.report.figure("/variants/compile_ms", load_time());
    bench.report.at_most("/variants/cached_load_ms", median_of_runs(bench.repeats(3), load_time),
                         50);
}

void measure_golden_suite(const Bench& bench) {
    const test::ScratchFolder folder;
    const Job job = bench.subject();
    write_mesh(folder, job);
    const Words command{"test", folder.write("suite.toml", orbit_suite(job, 100))};
    bench.report.figure("/golden/update_100_ms",
                        run_command(folder, command + Words{"--update"}).milliseconds);
    bench.report.at_most("/golden/check_100_ms",
                         median_run(folder, command, bench.repeats(3)).milliseconds, 3000);
}

}  // namespace nancast::bench
