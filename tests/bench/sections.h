#pragma once

#include <span>
#include <string_view>

#include "bench/options.h"
#include "bench/report.h"
#include "raycast/request/workspace.h"

namespace nancast::bench {

/// What every section works with.
struct Bench {
    const Options& options;
    Report& report;
    Workspace& workspace;

    int repeats(int usual) const { return options.repeats.value_or(usual); }

    /// The bunny, or the user's own mesh.
    Job subject() const;

    /// The same, split until it has a million triangles.
    Job large_subject() const;

    /// The GPU, or else `fallback`.
    Device& best_device(DeviceKind fallback) const;
};

struct Section {
    std::string_view name;
    std::string_view help;

    /// An ErrorKind::device from it is reported as a skip.
    void (*run)(const Bench&);
};

std::span<const Section> sections();

void measure_gpu_casting(const Bench& bench);
void measure_cpu_casting(const Bench& bench);
void measure_shading(const Bench& bench);
void measure_emulator(const Bench& bench);
void measure_explaining(const Bench& bench);
void measure_programs(const Bench& bench);
void measure_viewer(const Bench& bench);
void measure_start_up(const Bench& bench);
void measure_first_runs(const Bench& bench);
void measure_variant_loading(const Bench& bench);
void measure_golden_suite(const Bench& bench);

}  // namespace nancast::bench
