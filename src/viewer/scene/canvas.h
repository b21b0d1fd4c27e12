#pragma once

#include <array>
#include <map>
#include <optional>

#include "viewer/picture.h"
#include "viewer/scene/refinement.h"
#include "viewer/worker.h"

namespace nancast::viewer {

/// Renders pictures into the PBO step by step, off the UI thread.
class Canvas {
public:
    using Finished = std::function<void(const Picture&)>;

    Canvas(Finished finished, const Worker::Hooks& hooks)
        : finished_(std::move(finished)), worker_(hooks) {}

    /// Starts the next step toward these, if none is running. An empty shot needs nothing.
    void update(const std::array<Shot, side_count>& wanted);

    const Pictures& pictures() const { return pictures_; }

    /// The shot that is being rendered, or was last; and why it stopped, if it did.
    const Shot& attempt(size_t side) const { return tasks_[side].shot; }
    const std::optional<Error>& failure(size_t side) const { return tasks_[side].failure; }

    /// What a pixel's ray hit. Asks for it, and returns it on a later call.
    std::optional<PixelHit> hit_at(size_t side, PixelPosition pixel);

    /// Empty while the kernel writes straight into the PBO.
    const std::string& reason_for_copy() const { return reason_for_copy_; }

    uint64_t steps() const { return steps_; }
    bool busy() const { return worker_.busy(); }

    /// Whether the running step is a whole picture, and so worth waiting a moment for.
    bool is_quick() const { return busy() && is_quick_; }
    Worker& worker() { return worker_; }

private:
    struct Task {
        Shot shot;
        Refinement refinement;
        std::optional<Error> failure;
        Counts counts;
        double milliseconds = 0;
        std::vector<U32> troubled;
        bool gathers = false;  ///< It adds samples, and its rows replace those on show one by one.

        bool is_pending() const { return shot && !failure && !refinement.finished(); }
    };

    struct Probe {
        Shot shot;
        PixelPosition pixel{};
        bool asked = false;
        std::optional<PixelHit> hit;
    };

    void restart(size_t side, const Shot& shot);
    void start_step(size_t side);
    void take_step(size_t side, const RenderStep& step, const ResidentFrame& frame,
                   double milliseconds);
    void fail_step(size_t side, const Error& error);
    void start_probe();

    Finished finished_;
    PixelBuffer buffer_;  ///< The running step writes into this.
    Pictures pictures_;
    std::array<Task, side_count> tasks_;
    Probe probe_;
    std::map<std::string, double> pixel_costs_;
    std::string reason_for_copy_;
    uint64_t steps_ = 0;
    bool is_quick_ = false;
    Worker worker_;
};

}  // namespace nancast::viewer
