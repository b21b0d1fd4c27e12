// Runs a launch's patched copies: a screen on every thread, then the watch on those that it flags.
#pragma once

#include "program/monitor/watched_code.h"

namespace nancast::program {

struct WatchResult {
    std::vector<FlaggedThread> flagged;  ///< In any order.
    std::optional<ptx::Stop> stop;
};

class WatchRunner {
public:
    WatchRunner(Backend& backend, ProgramMemory& memory) : backend_(backend), memory_(memory) {}

    /// Does all that may fail for want of memory, and makes the buffers' stamps ready to be read.
    void prepare(WatchedKernel& kernel, const Capture& launch);
    /// Once the backend has finished, the program's memory is as it was, and stamped.
    WatchResult run(WatchedCode& code, WatchedKernel& kernel, const KernelCall& call);
    void release();

private:
    WatchResult run_copy(PatchedCopy& copy, const KernelCall& call,
                         const ChosenThreads& chosen = {});

    Backend& backend_;
    ProgramMemory& memory_;
    OwnMemory records_{backend_}, chosen_{backend_};
    ptx::WatchMemory watch_;
    const WritableMemory* writable_ = nullptr;
    uint32_t threads_ = 0;
};

}  // namespace nancast::program
