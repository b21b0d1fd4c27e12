#pragma once

#include "base/stopwatch.h"
#include "raycast/request/workspace.h"
#include "raydebug/frames.h"
#include "viewer/analysis.h"
#include "viewer/scene/canvas.h"

namespace nancast::viewer {

/// The device that diagnoses a shot, and its job there. The emulator stands in for the cpu device.
std::pair<Device&, Job> diagnosis_of(Workspace& workspace, const Shot& shot);

/// Slow, so not for the UI thread. If it throws, what it had found by then stays.
void explain_into(Inspected& inspected, Workspace& workspace,
                  const std::optional<Variant>& against);

/// Diagnoses the whole picture, once it has stood still for a moment.
class Analyser {
public:
    using Analysed = std::function<void(const Analysis&)>;

    Analyser(Workspace& workspace, Analysed analysed, const Worker::Hooks& hooks)
        : workspace_(workspace), analysed_(std::move(analysed)), worker_(hooks) {}

    /// Follows side A. A finished picture is watched, unless it is clean and has no user code. If
    /// a fault stopped the kernel, that fault is searched for.
    void update(const Canvas& canvas);

    /// It may be of an earlier shot.
    const Analysis& last() const { return last_; }

    /// True also while it waits for the picture to stand still.
    bool busy() const { return is_due_ || worker_.busy(); }
    bool is_watching() const { return worker_.busy(); }
    Worker& worker() { return worker_; }

private:
    void start(const Shot& shot, bool has_faulted);
    void take(Analysis&& analysis);

    Workspace& workspace_;
    Analysed analysed_;
    Shot current_;
    Stopwatch standing_;
    bool is_due_ = false;
    Analysis last_;
    Worker worker_;
};

}  // namespace nancast::viewer
