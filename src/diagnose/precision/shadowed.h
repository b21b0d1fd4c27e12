// A subject's workloads with a shadow in higher precision: all elements at once, or one in full.
#pragma once

#include "diagnose/replay/replayer.h"
#include "ptx/watch/precision.h"

namespace nancast {

/// When an output's error counts; see `ptx::PrecisionMemory`.
struct ErrorBound {
    double tolerance = 0, floor = 0;

    double share(double real, double shadow) const {
        return std::abs(real - shadow) / std::max(std::abs(shadow), floor);
    }
};

struct ShadowedRun {
    RecordRuns records;
    std::vector<ptx::OutputError> outputs;  ///< By element.
    double milliseconds = 0;
    std::optional<StoppedLaunch> stop;
};

/// One element's block, traced in the emulator.
struct ShadowTrace {
    std::unique_ptr<Run> run;  ///< Holds the steps.
    std::span<const ptx::PrecisionStep> steps;
    std::vector<const ptx::PrecisionStep*> outputs, decisions;  ///< Of the element's own thread.
    bool is_whole = true;     ///< It did not stop, and the log had room.
    bool is_faithful = true;  ///< Its real outputs are the device's.
};

class Shadowed {
public:
    /// For the replayer's subject and scope, which must have one launch.
    explicit Shadowed(const Replayer& replayer);

    ShadowedRun run(ErrorBound bound, const std::stop_token& abandon) const;

    /// The shadows make the decisions of the suspect `deciding`, if that is not 0.
    ShadowTrace trace(size_t element, uint32_t deciding = 0) const;

    const ptx::Suspects& suspects() const { return build->patched(WatchPass::precision)->suspects; }

    const Subject& subject;
    const Scope scope;  ///< That of the shadowed build.
    const std::shared_ptr<Build> build;

private:
    /// Returns the workload's buffer of records. Its last three are the outputs, the log and the
    /// slots.
    size_t add_memory(Workload& workload, ptx::PrecisionMemory settings, size_t threads,
                      bool logs) const;

    const Untouched& untouched_;
    const size_t element_count_;
    const bool shadows_memory_;
};

}  // namespace nancast
