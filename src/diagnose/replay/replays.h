#pragma once

#include "diagnose/replay/replay.h"

namespace nancast {

/// The job cut down to one pixel, unless its kernel depends on which thread has that pixel. Fails
/// if the pixel lies outside the image.
Job job_around(Job job, PixelPosition pixel);

/// A job's pixels, each replayed when it is first asked for.
class Replays {
public:
    explicit Replays(Job whole) : job(std::move(whole)) {}

    /// In the job's own variant, and in that of `checking_job`.
    const Replay& own(PixelPosition pixel);
    const Replay& checking(PixelPosition pixel);

    /// The event as a link of a chain. A math call gets its arguments from the -G build, since the
    /// optimiser leaves no trace of their order or of those that are constants.
    Link link(const Replay& replay, EventId id);

    const Job job;

    /// The results of the own variant's replays, by pixel index.
    std::map<size_t, PixelOutput> outputs;
    bool used_approximation = false;

private:
    /// Holds the last few; a reference lasts until that many others have been asked for.
    using Kept = std::vector<std::unique_ptr<Replay>>;
    const Replay& replay(Kept& kept, PixelPosition pixel);

    std::vector<Number> arguments(const Replay& replay, EventId id);

    Kept own_, checking_;
};

}  // namespace nancast
