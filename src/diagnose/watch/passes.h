// Running a subject's workload under a watch pass.
#pragma once

#include "diagnose/replay/replayer.h"
#include "diagnose/watch.h"
#include "launch/subject.h"

namespace nancast {

struct PassRecords {
    RecordRuns runs;
    double milliseconds = 0;
};

struct BandedRecords : PassRecords {
    int rows = 0;  ///< How many were run. The others have empty records.
};

struct BandPlan {
    Rect whole;
    double seconds;                 ///< No band is started once these are used up.
    double untouched_milliseconds;  ///< These set the bands' height.
    bool keeps_threads;             ///< One band only, so that each pixel has its usual thread.
};

/// For the -G build on the GPU. It is many times slower than the picture's own, and one long launch
/// would hold up the viewer, or pass the timeout and so cost the process its GPU. `run` is given a
/// band and its timeout.
BandedRecords run_in_bands(const BandPlan& plan,
                           const std::function<PassRecords(Rect band, double seconds)>& run);

/// Gives each launch the memory that a patched kernel writes. Returns the buffer of records.
size_t add_watch_memory(Workload& workload, size_t element_count, bool marks_elements);

/// For each launch, the element after its last.
std::vector<uint32_t> launch_ends(const Subject& subject, const Scope& scope);

/// The driver takes seconds to compile a patched -G build, and the emulator less than that to run
/// a few thousand threads of it. So those go to the emulator, and others to `usual`.
Executor& executor_for_unwritten(const Subject& subject, const Scope& scope, Executor& usual);

class Passes {
public:
    /// Also compares it with the untouched run. The pass for NaNs is timed.
    RecordRuns run(Build& build, WatchPass pass);
    /// Whether the last of those ran to its end, and gave the untouched run's outputs.
    bool was_exact() const { return !has_stopped && diagnosis.differing == 0; }
    /// The untouched run's own picture, with each pixel's outputs as `watch_origins` lists them.
    RecordRuns real_outputs() const;
    RecordRuns run_unwritten(Build& debug);

    const Subject& subject;
    const Scope& scope;
    const Untouched& untouched;
    const std::stop_token& abandon;
    Diagnosis& diagnosis;  ///< Gets the notes and those figures.
    bool has_stopped = false;

private:
    PassRecords run_on(Executor& executor, const Scope& part, Build& build, WatchPass pass);
};

}  // namespace nancast
