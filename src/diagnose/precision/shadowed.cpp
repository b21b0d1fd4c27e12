#include "diagnose/precision/shadowed.h"

#include <algorithm>
#include <bit>

#include "diagnose/watch/passes.h"

namespace nancast {
namespace {

/// How many times slower a kernel is taken to be with its shadow, at worst.
constexpr uint64_t shadow_slowdown = 100;

Scope shadowed_scope(Scope scope) {
    scope.variant.is_shadowed = true;
    return scope;
}

}  // namespace

Shadowed::Shadowed(const Replayer& replayer)
    : subject(replayer.subject),
      scope(shadowed_scope(replayer.scope)),
      build(Build::of(subject, scope)),
      untouched_(replayer.untouched),
      element_count_(launch_ends(subject, replayer.scope).back()),
      shadows_memory_(ptx::shadows_memory(build->module(), build->contexts)) {}

size_t Shadowed::add_memory(Workload& workload, ptx::PrecisionMemory settings, size_t threads,
                            bool logs) const {
    using ptx::PrecisionMemory;
    constexpr size_t slots_for_a_thread = 256, fewest_slots = 1 << 18, most_slots = 1 << 24;
    const size_t slots = shadows_memory_ ? std::clamp(std::bit_ceil(threads * slots_for_a_thread),
                                                      fewest_slots, most_slots)
                                         : 1;
    settings.slot_mask = static_cast<uint32_t>(slots - 1);
    const size_t records = add_watch_memory(workload, element_count_,
                                            !build->contexts.conventions.element_mark.empty());
    const auto zeros = [&](size_t bytes) {
        return workload.add({"the shadow", Buffer::Kind::zeroed, bytes});
    };
    const std::vector<Value::Pointer> pointers{
        {offsetof(PrecisionMemory, outputs), zeros(element_count_ * sizeof(ptx::OutputError))},
        {offsetof(PrecisionMemory, log), zeros(logs ? sizeof(ptx::PrecisionLog) : 1)},
        {offsetof(PrecisionMemory, slots), zeros(slots * 16)}};
    workload.launches.at(0).variables.push_back(
        {PrecisionMemory::variable, Value::of(settings, pointers)});
    workload.code = build->patched(logs ? WatchPass::precision_trace : WatchPass::precision)->code;
    workload.step_limit =
        std::min(workload.step_limit, UINT64_MAX / shadow_slowdown) * shadow_slowdown;
    return records;
}

ShadowedRun Shadowed::run(ErrorBound bound, const std::stop_token& abandon) const {
    Workload workload = subject.workload(scope, untouched_.executor);
    const size_t records = add_memory(
        workload, {.tolerance = bound.tolerance, .floor = bound.floor}, element_count_, false);
    if (workload.timeout)
        workload.timeout =
            std::max(*workload.timeout, untouched_.run.milliseconds * shadow_slowdown / 1000);
    const std::unique_ptr<Run> run = untouched_.executor.run(workload, abandon);
    return {run->runs_of(records, element_count_),
            run->values<ptx::OutputError>(workload.buffers.size() - 3, 0, element_count_),
            run->milliseconds, run->stop};
}

ShadowTrace Shadowed::trace(size_t element, uint32_t deciding) const {
    Workload workload = subject.workload(scope, emulator());
    const Thread thread = subject.thread_of(scope, element);
    add_memory(workload, {.deciding = deciding}, volume(workload.launches[0].block), true);
    // A loop that the shadows decide may never end.
    if (deciding != 0) workload.step_limit = uint64_t{64} * ptx::PrecisionLog::capacity;
    ptx::BlockObserver nobody;
    ShadowTrace trace;
    trace.run = nancast::trace(workload, thread, nobody);
    const auto& log =
        *static_cast<const ptx::PrecisionLog*>(trace.run->addresses[workload.buffers.size() - 2]);
    trace.steps = {log.steps, std::min<size_t>(log.count, ptx::PrecisionLog::capacity)};
    trace.is_whole = !trace.run->stop && log.count <= ptx::PrecisionLog::capacity;
    for (const ptx::PrecisionStep& step : trace.steps) {
        if (step.thread != workload.thread_number(thread)) continue;
        if (step.kind == ptx::PrecisionStep::Kind::output) trace.outputs.push_back(&step);
        if (step.kind == ptx::PrecisionStep::Kind::decision) trace.decisions.push_back(&step);
    }
    if (subject.picture_size()) {
        trace.is_faithful =
            std::ranges::equal(read_element(workload, *trace.run, element),
                               read_element(workload, untouched_.run, element), same_written);
    }
    return trace;
}

}  // namespace nancast
