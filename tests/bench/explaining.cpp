// The explain section. The goals are the GPU's; without one, the emulator runs a strip of the
// frame.
#include "bench/command.h"
#include "bench/sections.h"
#include "bench/tracing/median_time.h"
#include "raydebug/frames.h"

namespace nancast::bench {
namespace {

/// Seen from the middle of the mesh, where nearly every ray hits.
Job inside_view(const Bench& bench, const Device& device) {
    Job job = bench.subject();
    const Vec3d middle(job.model->bounds().center());
    job.camera = {middle, middle + Vec3d{0, 0, -1}};
    job.kernel = std::make_shared<const UserKernel>(
        UserKernel{"lit.cu", std::string(lit_kernel()), false, {}, {}});
    job.arch = device.arch();
    if (device.kind() != DeviceKind::gpu) job.size.height /= 20;
    return job;
}

Job with_nans(Job job, size_t pixels) {
    job.params[0] = float(pixels);
    return job;
}

void time_watch(const Bench& bench, Device& device, const Job& job, const std::string& at) {
    Report& report = bench.report;
    const int repeats = bench.repeats(device.kind() == DeviceKind::gpu ? 7 : 1);
    const auto watch = [&] { return watch_frame(device, job, {.unwritten = false}); };
    if (watch().differing != 0)
        report.fault("a watched frame's colours differ from the plain one's");
    const double plain = median_of_runs(repeats, [&] { return device.render(job).milliseconds; });
    const double watched = median_of_runs(repeats, [&] { return watch().watch_milliseconds; });
    report.figure(at + "/plain_ms", plain);
    report.figure(at + "/watched_ms", watched);
    report.at_most(at + "/watched_over_plain", watched / plain, 1.5);
}

void time_shadow(const Bench& bench, Device& device, Job job) {
    const int repeats = bench.repeats(device.kind() == DeviceKind::gpu ? 7 : 1);
    const double plain = median_of_runs(repeats, [&] { return device.render(job).milliseconds; });
    job.tolerance = 0.01;
    const double shadowed = median_of_runs(repeats, [&] {
        return watch_frame(device, job, {.unwritten = false}).shadow_milliseconds;
    });
    bench.report.figure("/explain/shadowed_ms", shadowed);
    bench.report.at_most("/explain/shadowed_over_plain", shadowed / plain, 10);
}

double time_report(const Bench& bench, Device& device, const Job& job, const std::string& at) {
    const Explanation first = explain_frame(device, job);
    if (first.findings.empty()) bench.report.fault("explain found nothing in a frame with NaN");
    bench.report.figure(at + "/nan_pixels", double(first.counts.nan));
    bench.report.figure(at + "/report_characters", double(explanation_text(first).size()));
    return bench.report.figure(at + "/report_ms", median_time(bench.repeats(5), [&] {
                                   explanation_text(explain_frame(device, job));
                               }));
}

}  // namespace

void measure_explaining(const Bench& bench) {
    Report& report = bench.report;
    Device& device = bench.best_device(DeviceKind::emulator);
    report.set("/explain/device", device.description());
    const Job healthy = inside_view(bench, device);
    const Job few = with_nans(healthy, 10);
    const Job all = with_nans(healthy, healthy.size.area());

    time_watch(bench, device, few, "/explain/few");
    time_watch(bench, device, all, "/explain/all");
    time_shadow(bench, device, healthy);
    const double few_time = time_report(bench, device, few, "/explain/few");
    const double all_time = time_report(bench, device, all, "/explain/all");
    report.at_most("/explain/report_time_all_over_few", all_time / few_time, 1.25);

    const auto one_pixel = [&] { explanation_text(explain_pixel(device, few, {5, 0})); };
    one_pixel();
    report.at_most("/explain/pixel_ms", median_time(bench.repeats(5), one_pixel), 100);
}

}  // namespace nancast::bench
