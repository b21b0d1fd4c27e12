// Running a subject's workload under a watch pass.
#pragma once

#include "diagnose/replay/build.h"
#include "diagnose/watch.h"
#include "diagnose/watch/bands.h"

namespace nancast {

/// For each launch, the element after its last.
std::vector<uint32_t> launch_ends(const Subject& subject, const Scope& scope);

/// The driver takes seconds to compile a patched -G build, and the emulator less than that to run
/// a few thousand threads of it. So those go to the emulator, and others to `usual`.
Executor& executor_for_unwritten(const Subject& subject, const Scope& scope, Executor& usual);

class Passes {
public:
    /// The pass for NaNs is also timed, and compared with the untouched run.
    RecordRuns run(Build& build, WatchPass pass);
    RecordRuns run_unwritten(Build& debug);

    const Subject& subject;
    const Scope& scope;
    const Untouched& untouched;
    const std::stop_token& abandon;
    Diagnosis& diagnosis;  ///< Gets the notes and those figures.

private:
    PassRecords run_on(Executor& executor, const Scope& part, Build& build, WatchPass pass);
};

}  // namespace nancast
