#pragma once

#include "diagnose/replay/replay.h"

namespace nancast {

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
