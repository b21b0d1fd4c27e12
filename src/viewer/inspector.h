#pragma once

#include <map>

#include "raycast/request/workspace.h"
#include "raydebug/frames.h"
#include "viewer/shot.h"
#include "viewer/worker.h"

namespace nancast::viewer {

/// One pixel, explained.
struct Inspected {
    Shot shot;
    PixelPosition pixel{};
    Explanation explanation;
    std::string error;
    std::map<std::string, std::vector<std::string>> sources;  ///< The lines of the files it names.

    /// The triangle of the first finding that has one, or else the one that the ray hit.
    int triangle() const;
    PixelFacts facts() const;
};

/// Explains the selected pixel, off the UI thread.
class Inspector {
public:
    Inspector(Workspace& workspace, const Worker::Hooks& hooks)
        : workspace_(workspace), worker_(hooks) {}

    /// Replaces any earlier question.
    void explain(const Shot& shot, PixelPosition pixel, const std::optional<Variant>& against);
    void forget();

    /// The last answer stays until the next one is ready.
    const std::optional<Inspected>& inspected() const { return inspected_; }
    bool is_explaining() const { return worker_.busy() && !worker_.is_cancelled(); }
    Worker& worker() { return worker_; }

private:
    Workspace& workspace_;
    std::optional<Inspected> inspected_;
    Worker worker_;
};

}  // namespace nancast::viewer
