// From a value that a launch found in memory back to the launch or the host's copy that left it.
#pragma once

#include "base/recent.h"
#include "programdebug/launch_check.h"

namespace nancast::program {

/// A run's captures, each made ready when it is first asked for.
class Captures {
public:
    explicit Captures(const ProgramRun& of) : run(of), code(of) {}

    /// Null if that launch was not captured.
    std::shared_ptr<CaptureSubject> subject(uint64_t launch, bool with_debug = true);
    /// The capture and the number of the thread that has a stamp of `reader`, if it was captured.
    std::optional<std::pair<uint64_t, uint32_t>> thread_with(uint32_t stamp, const Capture& reader);

    /// The captured launch that wrote an address before `reader`, and what the watch recorded for
    /// the thread that did.
    using Writer = std::pair<uint64_t, ptx::Record>;
    std::optional<Writer> writer_of(uint64_t address, const SavedCapture& reader);

    /// That launch, and those that a value was followed into from it, however far back.
    std::set<uint64_t> with_sources(uint64_t launch) const;

    const ProgramRun& run;
    ProgramCode code;

private:
    std::shared_ptr<const SavedCapture> opened(uint64_t launch);

    Recent<uint64_t, std::shared_ptr<const SavedCapture>> opened_{8};
    std::map<uint64_t, Capture> headers_;
    std::set<std::pair<uint64_t, uint64_t>> reads_;  ///< What `thread_with` found: reader, writer.
};

struct Origin {
    enum class Kind {
        own,             ///< The launch made the trouble itself, or was given it as an argument.
        host,            ///< The finding has moved to the host's line, where that is known.
        earlier_launch,  ///< A launch made the value, or one that was not captured left it.
    };

    Kind kind = Kind::own;
    /// That of the earlier launch, if it was replayed.
    std::optional<Finding> earlier{};
};

/// Gives the finding its launch's number. If its chain starts with a value from global memory, puts
/// that value's story before it.
Origin trace_origin(Finding& finding, const CaptureSubject& subject, Captures& captures);

}  // namespace nancast::program
