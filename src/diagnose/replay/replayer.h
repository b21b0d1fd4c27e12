#pragma once

#include <map>

#include "diagnose/replay/counterpart.h"

namespace nancast {

/// The scope cut down to one pixel, unless the kernel depends on which thread has that pixel. Fails
/// if the pixel lies outside the picture.
Scope scope_around(const Subject& subject, Scope scope, Point pixel);

/// The one whose outputs the user gets from that executor.
Workload untouched_workload(const Subject& subject, const Scope& scope, const Executor& executor);

/// What it gave.
struct Untouched {
    Executor& executor;
    const Run& run;
};

/// Replays the elements of one scope, each when it is first asked for, and checks each replay
/// against what the device gave.
class Replayer {
public:
    /// Without `consults_debug`, the -G build is used only for what can't be said without it.
    Replayer(const Subject& replayed, Scope within, Untouched real, bool consults_debug = true)
        : subject(replayed),
          scope(within),
          untouched(real),
          consults_debug(consults_debug && subject.has_users_code()) {}

    /// In the scope's own variant, and in that of `debug_scope`. A reference lasts until four
    /// others of its kind have been asked for.
    const Replay& own(size_t element);
    const Replay& debug(size_t element);

    /// The event as a link of a chain. `counterpart` is its event under -G, if that is known.
    Link link(const Replay& replay, EventId id, std::optional<EventId> counterpart = {});

    const Subject& subject;
    const Scope scope;
    const Untouched untouched;
    const bool consults_debug;

    // Of the replays so far.
    size_t faithful = 0, unfaithful = 0;
    uint64_t work = 0;  ///< In events.
    bool used_approximation = false;

private:
    bool matches_device(const Replay& replay);

    Recent<size_t, std::shared_ptr<const Replay>> own_{4}, debug_{4};
    Recent<size_t, std::shared_ptr<const Run>> up_to_launch_{1};
};

/// What one source line computed in a replay, over all the times that it ran.
struct LineValues {
    std::string file;  ///< As in the line table.
    uint32_t line = 0;
    bool is_users = false;
    /// The values are nancast's own, even if the user's line asked for them.
    bool is_built_in = false;
    std::vector<EventId> all;

    /// Those that another line, a comparison or an output took. The rest come and go with the
    /// optimiser.
    std::vector<EventId> passed_on;
    std::vector<EventId> integers{};  ///< Those that it passed on; not among `all`.
};

/// In the order that the lines first ran.
std::vector<LineValues> line_values(const Replay& replay, const MovedEvents& moved = {});

}  // namespace nancast
