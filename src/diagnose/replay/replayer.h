#pragma once

#include <map>

#include "diagnose/replay/replay.h"

namespace nancast {

/// The scope cut down to one pixel, unless the kernel depends on which thread has that pixel. Fails
/// if the pixel lies outside the picture.
Scope scope_around(const Subject& subject, Scope scope, Point pixel);

/// Replays the elements of one scope, each when it is first asked for.
class Replayer {
public:
    Replayer(const Subject& replayed, Scope within) : subject(replayed), scope(within) {}

    /// In the scope's own variant, and in that of `debug_scope`. A reference lasts until four
    /// others of its kind have been asked for.
    const Replay& own(size_t element);
    const Replay& debug(size_t element);

    /// The event as a link of a chain. A math call gets its arguments from the -G build, since the
    /// optimiser leaves no trace of their order or of those that are constants.
    Link link(const Replay& replay, EventId id);

    struct Result {
        size_t launch;
        bool has_stopped;
        std::vector<Written> written;
    };

    const Subject& subject;
    const Scope scope;
    /// Of the replays in the scope's own variant, the last element first.
    std::map<size_t, Result, std::greater<>> results;
    bool used_approximation = false;

private:
    std::vector<Number> arguments(const Replay& replay, EventId id);

    Recent<size_t, std::shared_ptr<const Replay>> own_{4}, debug_{4};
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
};

/// In the order that the lines first ran.
std::vector<LineValues> line_values(const Replay& replay);

}  // namespace nancast
