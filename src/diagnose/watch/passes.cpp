#include "diagnose/watch/passes.h"

#include <algorithm>
#include <cstddef>

#include "base/error.h"

namespace nancast {
namespace {

/// How many times slower -G is taken to be, at worst.
constexpr double debug_slowdown = 100;

constexpr double milliseconds_for_a_band = 200;

/// Fewer would leave part of a large GPU idle.
constexpr int least_band_pixels = 1 << 16;

int band_height(Rect whole, double slowest_milliseconds) {
    const double share =
        milliseconds_for_a_band / std::max(slowest_milliseconds, milliseconds_for_a_band);
    return std::max(int(share * whole.height), (least_band_pixels - 1) / whole.width + 1);
}

void fill_unwritten_words(Workload& workload) {
    for (Buffer& buffer : workload.buffers) {
        if (buffer.word_writers.empty()) continue;
        const auto words = std::make_shared<std::vector<uint32_t>>(buffer.word_writers.size());
        std::memcpy(words->data(), buffer.data, buffer.size);
        for (size_t i = 0; i < words->size(); ++i) {
            if (buffer.word_writers[i] != Buffer::written)
                (*words)[i] = static_cast<uint32_t>(ptx::unwritten_pattern);
        }
        buffer.kind = Buffer::Kind::lent;
        buffer.data = words->data();
        workload.owners.push_back(words);
    }
}

}  // namespace

size_t add_watch_memory(Workload& workload, size_t element_count, bool marks_elements) {
    using ptx::WatchMemory;
    const size_t records =
        workload.add({"the watch", Buffer::Kind::zeroed, element_count * sizeof(ptx::Record)});
    std::vector<Value::Pointer> pointers{{offsetof(WatchMemory, records), records}};
    if (marks_elements) {
        const size_t bytes = workload.thread_count() * sizeof(uint32_t);
        pointers.push_back({offsetof(WatchMemory, elements),
                            workload.add({"the watch's elements", Buffer::Kind::scratch, bytes})});
    }
    uint64_t first = 0;
    for (Launch& launch : workload.launches) {
        const std::array<uint64_t, 2> offsets{first * sizeof(ptx::Record), 0};
        launch.variables.push_back({WatchMemory::variable, Value::of(offsets, pointers)});
        if (!marks_elements) first += launch.thread_count();
    }
    return records;
}

BandedRecords run_in_bands(const BandPlan& plan,
                           const std::function<PassRecords(Rect, double)>& run) {
    const Rect whole = plan.whole;
    const double slowest_milliseconds = debug_slowdown * plan.untouched_milliseconds;
    const int height = plan.keeps_threads ? whole.height : band_height(whole, slowest_milliseconds);
    // Where one pixel sets the time, a band takes as long as the whole frame.
    const double timeout = std::max(plan.seconds, slowest_milliseconds / 1000);

    BandedRecords all;
    auto& [starts, records] = all.runs;
    const auto first_pixel = [&] { return uint32_t(all.rows) * uint32_t(whole.width); };
    while (all.rows < whole.height && all.milliseconds <= plan.seconds * 1000) {
        const int rows = std::min(height, whole.height - all.rows);
        const PassRecords band = run({whole.x, whole.y + all.rows, whole.width, rows}, timeout);
        for (const uint32_t start : band.runs.starts) starts.push_back(first_pixel() + start);
        records.insert(records.end(), band.runs.records.begin(), band.runs.records.end());
        all.milliseconds += band.milliseconds;
        all.rows += rows;
    }
    if (all.rows < whole.height) {
        starts.push_back(first_pixel());
        records.emplace_back();
    }
    return all;
}

std::vector<uint32_t> launch_ends(const Subject& subject, const Scope& scope) {
    if (const std::optional<Rect> region = subject.region(scope)) return {uint32_t(region->area())};
    const Workload workload = subject.workload(scope, emulator());
    if (workload.thread_count() > UINT32_MAX) fail("there are too many threads to watch");
    std::vector<uint32_t> ends;
    for (size_t next = 1; next <= workload.launches.size(); ++next) {
        ends.push_back(static_cast<uint32_t>(workload.thread_number({next})));
    }
    return ends;
}

Executor& executor_for_unwritten(const Subject& subject, const Scope& scope, Executor& usual) {
    constexpr size_t most_emulated = 4096;
    const size_t count = launch_ends(subject, scope).back();
    const bool is_small = count <= most_emulated && subject.is_quick_to_emulate(scope);
    return count == 1 || is_small ? emulator() : usual;
}

RecordRuns Passes::run(Build& build, WatchPass pass) {
    return run_on(untouched.executor, scope, build, pass).runs;
}

RecordRuns Passes::real_outputs() const {
    const Workload workload = subject.workload(scope, untouched.executor);
    const auto [buffer, layout] = workload.outputs.at(0);
    const size_t count = workload.element_count(workload.outputs[0]);
    const std::vector<uint32_t> words =
        untouched.run.values<uint32_t>(buffer, 0, count * layout.words);
    RecordRuns runs;
    for (uint32_t element = 0; element < count; ++element) {
        const Counts counts = subject.count_element(layout, &words[size_t{element} * layout.words]);
        runs.add(element,
                 {{uint16_t(counts.nan * ptx::nan_output + counts.inf * ptx::inf_output)}, {}});
    }
    return runs;
}

RecordRuns Passes::run_unwritten(Build& debug) {
    if (debug.module().locations.empty()) {
        diagnosis.notes.emplace_back(
            "NVRTC left the -G build without lines, so unwritten values may be missed. Up to 12.2 "
            "it does so for a call inside a function that a macro defines; "
            "use NVRTC 12.8 or later.");
    }
    Executor& executor = executor_for_unwritten(subject, scope, untouched.executor);
    Scope part = debug_scope(scope);
    const std::optional<Rect> region = subject.region(scope);
    const std::optional<double> seconds = subject.workload(part, executor).timeout;
    if (!executor.is_gpu() || !region || !seconds) {
        return run_on(executor, part, debug, WatchPass::unwritten).runs;
    }

    const BandPlan plan{*region, *seconds, untouched.run.milliseconds, debug.depends_on_thread()};
    BandedRecords banded = run_in_bands(plan, [&](Rect band, double timeout) {
        part.part = band;
        part.timeout = timeout;
        return run_on(executor, part, debug, WatchPass::unwritten);
    });
    if (banded.rows < region->height) {
        diagnosis.notes.push_back(fmt::format(
            "The -G build is slow, so unwritten values were sought in only the top {} of {} rows. "
            "Raise --timeout for the rest.",
            banded.rows, region->height));
    }
    return std::move(banded.runs);
}

PassRecords Passes::run_on(Executor& executor, const Scope& part, Build& build, WatchPass pass) {
    Workload workload = subject.workload(part, executor);
    workload.code = build.patched(pass)->code;
    if (pass == WatchPass::unwritten) fill_unwritten_words(workload);
    const size_t count = launch_ends(subject, part).back();
    const size_t records =
        add_watch_memory(workload, count, !build.contexts.conventions.element_mark.empty());
    const std::unique_ptr<Run> run = executor.run(workload, abandon);
    has_stopped = run->stop.has_value();
    if (const std::optional<StoppedLaunch>& stop = run->stop) {
        const size_t element = subject.element_of(part, {stop->launch, stop->thread});
        diagnosis.notes.push_back(
            fmt::format("The {} build stopped at {}, so findings may be missing: {}.",
                        pass == WatchPass::unwritten ? "-G" : "watched",
                        subject.element_name(part, element), stop->message));
    } else if (pass != WatchPass::unwritten && !workload.outputs.empty()) {
        const Output& main = workload.outputs.at(0);
        diagnosis.differing =
            run->count_differing(untouched.run, main, workload.element_count(main));
        if (pass == WatchPass::nans) diagnosis.watch_milliseconds = run->milliseconds;
    }
    return {run->runs_of(records, count), run->milliseconds};
}

}  // namespace nancast
