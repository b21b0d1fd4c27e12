// One captured launch, run again in the emulator. A whole launch may take hours there, so only some
// of its blocks run.
#pragma once

#include "diagnose/replay/replayer.h"
#include "diagnose/watch.h"
#include "program/subject.h"

namespace nancast::program {

class LaunchCheck {
public:
    /// Runs the blocks of `threads`, and as many others as fit in `step_budget` instructions.
    LaunchCheck(std::shared_ptr<CaptureSubject> checked, const std::set<uint32_t>& threads,
                uint64_t step_budget);

    /// What those blocks have, or `only` some threads. A kernel that stopped has that as its one
    /// finding.
    Survey survey(std::optional<ElementRange> only = {});

    /// Null after an obstacle.
    Replayer* replayer() { return replayer_ ? &*replayer_ : nullptr; }
    bool has_run(uint32_t thread) const;
    uint64_t block_count() const;
    bool has_stopped() const { return obstacle.empty() && run_->stop; }
    uint64_t steps() const { return run_->steps; }

    const std::shared_ptr<CaptureSubject> subject;
    /// Why nothing can be said from the emulator's run; empty if something can.
    std::string obstacle;
    /// Of the replays that were compared with what the device left.
    size_t faithful = 0, unfaithful = 0;

private:
    void run(const std::set<uint64_t>& blocks);
    std::string obstacle_in(const ptx::Stop& stop) const;
    Survey survey_without_results(const Survey& first, std::optional<ElementRange> only);

    const SavedCapture& capture_ = *subject->capture;
    Scope scope_ = subject->scope();
    std::unique_ptr<Run> run_;
    std::optional<Replayer> replayer_;
};

/// What the watch recorded for that thread on the device.
ptx::Record record_of(const SavedCapture& capture, uint32_t thread);

}  // namespace nancast::program
