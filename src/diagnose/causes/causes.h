// From an element that the watch flagged to a finding. None of these fills in the counts.
#pragma once

#include "diagnose/replay/replayer.h"

namespace nancast {

/// What a replay made of a suspect.
struct Conclusion {
    std::optional<Finding> finding;
    bool is_confirmed = false;  ///< With no finding, it happened and the user meant it to.
    std::string variable{};     ///< Equal for the uses of one unwritten variable.
};

/// A suspect that the watch recorded for an element.
struct Suspicion {
    const ptx::Suspects& suspects;
    uint32_t number;
    size_t element;

    bool names(const Replay& replay, EventId id) const {
        return suspects.find(replay.build->module(), replay.instruction(id), replay.context(id)) ==
               number;
    }
};

/// `hidden`: the pass listed it as swallowed, and not as having reached an output.
Conclusion judge_nan(Replayer& replayer, const Suspicion& suspicion, bool hidden);
Conclusion judge_infinity(Replayer& replayer, size_t element);

/// From the operation that made a NaN or an Inf, back to where the trouble began.
Conclusion trace_back(Replayer& replayer, const Replay& replay, EventId origin);

/// A use of an unwritten value, or an overrun.
Conclusion judge_unwritten(Replayer& replayer, const Suspicion& suspicion);

/// What the -G build shows behind a value that `replay` can't account for, and that `event` used:
/// an overrun, or else the likeliest use of an unwritten value.
Conclusion look_under_debug(Replayer& replayer, const Replay& replay, EventId event);

/// For a suspect that no replay confirmed: it has only what the watch recorded.
Finding unreplayed_finding(Replayer& replayer, const Suspicion& suspicion, bool hidden);

/// `stop` must be of a run of the scope's own Build.
Finding stop_finding(Replayer& replayer, const ptx::Stop& stop, size_t element);

/// Sets the finding's thread, kernel and pixel.
void set_example(Finding& finding, const Subject& subject, const Scope& scope, size_t element);

/// With its place, operation and operands from `link`, which is all of its chain so far.
Finding finding_at(const Replay& replay, EventId event, const Link& link);

/// Makes it a finding about that value. One about a data file moves to its place there.
void blame_input(Finding& finding, const NamedInput& input);

}  // namespace nancast
