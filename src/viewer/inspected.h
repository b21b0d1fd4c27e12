#pragma once

#include <map>

#include "raycast/request/workspace.h"
#include "raydebug/frames.h"
#include "viewer/shot.h"

namespace nancast::viewer {

/// One pixel, explained.
struct Inspected {
    Shot shot;
    PixelPosition pixel{};
    Explanation explanation{};
    std::string error{};
    std::map<std::string, std::vector<std::string>> sources{};  ///< The lines of each file named.

    /// Slow, so not for the UI thread. If it throws, what it had found by then stays.
    void explain(Workspace& workspace, const std::optional<Variant>& against);

    /// The triangle of the first finding that has one, or else the one that the ray hit.
    int triangle() const;
    PixelFacts facts() const;
};

}  // namespace nancast::viewer
