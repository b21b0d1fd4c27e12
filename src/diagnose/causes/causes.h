// From a pixel that the watch flagged to a finding. None of these fills in the counts.
#pragma once

#include "diagnose/replay/replays.h"

namespace nancast {

/// What a replay made of a suspect.
struct Verdict {
    std::optional<Finding> finding;
    bool is_confirmed = false;  ///< With no finding: it is as the user meant it.
    std::string variable;       ///< Equal for the uses of one unwritten variable.
};

struct Suspicion {
    const ptx::Suspects& suspects;
    uint32_t number;
    PixelPosition pixel;
};

/// `hidden`: the pass listed it as swallowed, and not as having reached an output.
Verdict judge_nan(Replays& replays, const Suspicion& suspicion, bool hidden);

Verdict judge_infinity(Replays& replays, PixelPosition pixel);

/// From the operation that made a NaN or an Inf, back to where the trouble began.
Verdict trace_back(Replays& replays, const Replay& replay, EventId origin);

/// A use of an unwritten value, or an overrun.
Verdict judge_unwritten(Replays& replays, const Suspicion& suspicion);

/// What the -G build shows behind a value that `replay` can't account for, and that `event` used:
/// an overrun, or else the likeliest use of an unwritten value.
Verdict look_under_debug(Replays& replays, const Replay& replay, EventId event);

/// For a suspect that no replay bore out: the watch's word alone.
Finding unreplayed_finding(Replays& replays, const Suspicion& suspicion, bool hidden);

/// `stop` is of a run of the job's own build.
Finding stop_finding(Replays& replays, const ptx::Stop& stop, PixelPosition pixel);

/// With its place, operation and operands from `link`, which is all of its chain so far.
Finding finding_at(const Replay& replay, EventId event, const Link& link);

}  // namespace nancast
