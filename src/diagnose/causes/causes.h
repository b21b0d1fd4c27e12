// From an element that the watch flagged to its findings. None of these fills in the counts.
#pragma once

#include "diagnose/replay/replayer.h"
#include "ptx/shadow/races.h"

namespace nancast {

/// What a replay made of a suspect.
struct Conclusion {
    std::optional<Finding> finding;
    /// The suspect is the origin, so the same holds for every element that recorded it. With no
    /// finding, it happened and the user meant it to.
    bool is_confirmed = false;
    std::string variable{};  ///< Equal for the uses of one unwritten variable.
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

// ---- special_values.cpp ----

/// `hidden`: the pass listed it as swallowed, and not as having reached an output.
Conclusion judge_nan(Replayer& replayer, const Suspicion& suspicion, bool hidden);
/// One for each output that is NaN, or each that is Inf, and whose origin is found.
std::vector<Conclusion> judge_outputs(Replayer& replayer, size_t element, Symptom symptom);
/// Of the NaN or the Inf that the element's thread left at that address, if it left one. If it
/// wrote nothing there, the value was copied since, and must be the only such one that it left.
Conclusion judge_store(Replayer& replayer, size_t element, uint64_t address);
/// The origin of the NaN or Inf that `end` met. The chain stops short of `end`.
Conclusion judge_operand(Replayer& replayer, const Replay& replay, EventId end, NumberTest test);

// ---- backtrace.cpp ----

/// From the operation that made a NaN or an Inf, back to where the trouble began. `counterpart` is
/// that operation under -G, if it is known.
Conclusion trace_back(Replayer& replayer, const Replay& replay, EventId origin,
                      std::optional<EventId> counterpart = {});
/// A link for each passage from one thread to another, on the value's way from `origin` to `end`.
std::vector<Link> crossings(const Replay& replay, EventId origin, EventId end, NumberTest test);

// ---- undefined.cpp ----

/// A use of an unwritten value, or an overrun.
Conclusion judge_unwritten(Replayer& replayer, const Suspicion& suspicion);
/// What the -G build shows behind a value that `replay` can't account for, and that `event` used:
/// an overrun, or else the likeliest use of an unwritten value.
Conclusion look_under_debug(Replayer& replayer, const Replay& replay, EventId event);
Conclusion unwritten_conclusion(Replayer& replayer, const Replay& debug,
                                const ptx::History::UnwrittenUse& use);
/// `element` is that of any of its threads.
Finding race_finding(const Subject& subject, const Scope& scope, const ptx::Race& race,
                     size_t element, ptx::Dim3 block_size);

// ---- stops.cpp ----

/// `stop` must be of a run of the scope's own Build.
Finding stop_finding(Replayer& replayer, const ptx::Stop& stop, size_t element);

// ---- findings.cpp ----

/// Sets the finding's thread, kernel and pixel.
void set_example(Finding& finding, const Subject& subject, const Scope& scope, size_t element);
/// With its place, operation and operands from `link`, which is all of its chain so far.
Finding finding_at(const Replay& replay, EventId event, const Link& link);
/// Makes it a finding about that value. One about a data file moves to its place there.
void blame_input(Finding& finding, const NamedInput& input);
/// For an element whose origin was not found. `hint` is where the watch first saw the value, if it
/// did; `tried` is a sentence on what was done.
Finding unexplained_finding(const Replayer& replayer, size_t element, Symptom symptom,
                            const ptx::Suspects::Suspect* hint, std::string tried);

}  // namespace nancast
