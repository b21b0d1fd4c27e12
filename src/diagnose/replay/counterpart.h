// The optimiser leaves no trace of a loop's turns, of variables, or of a math call's arguments.
// The -G build has all of them, and lends them to those steps on which the two builds agree.
#pragma once

#include <map>

#include "diagnose/replay/replay.h"

namespace nancast {

/// Whether an event of each replay is the same operation on the same numbers, but for rounding.
bool computes_alike(const Replay& own, EventId id, const Replay& debug, EventId theirs);

/// All events of the -G build that may stand for an optimised build's one, the likeliest first.
std::vector<EventId> counterparts(const Replay& own, EventId id, const Replay& debug);

/// The link of an optimised build's event, with what its counterpart under -G adds. That is looked
/// for on the event's line, unless it is `known`.
Link link_with_counterpart(const Replay& own, EventId id, const Replay& debug,
                           std::optional<EventId> known);

/// The optimiser may give an operation that it lifts out of a loop the line of a neighbour. For
/// each such event, this has one of the -G build that does the same on the line that the user
/// wrote.
struct MovedEvents {
    MovedEvents() = default;
    MovedEvents(const Replay& own, const Replay& other);

    const Replay* debug = nullptr;
    std::map<EventId, EventId> under_debug;
};

}  // namespace nancast
