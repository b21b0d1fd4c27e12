#include "base/median.h"
#include "bench/sections.h"

namespace nancast::bench {

void measure_emulator(const Bench& bench) {
    Job job = bench.subject();
    const auto time_frame = [&](DeviceKind kind, Frame& frame, int repeats) {
        Device& device = bench.workspace.device(kind);
        device.prepare(job);
        return median_of_runs(repeats, [&] { return (frame = device.render(job)).milliseconds; });
    };
    Report& report = bench.report;
    Frame native;
    Frame emulated;
    const double cpu =
        report.figure("/emulator/cpu_ms", time_frame(DeviceKind::cpu, native, bench.repeats(5)));
    const double emulator = report.figure(
        "/emulator/default_ms", time_frame(DeviceKind::emulator, emulated, bench.repeats(1)));
    report.at_most("/emulator/time_over_cpu", emulator / cpu, 5);

    job.variant = parse_variant("strict");
    report.figure("/emulator/strict_ms", time_frame(DeviceKind::emulator, emulated, 1));
    if (count_differing(native, emulated) != 0) {
        report.fault("the emulator's strict frame differs from the cpu device's");
    }
}

}  // namespace nancast::bench
