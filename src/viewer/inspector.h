#pragma once

#include <deque>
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

    /// The finding's, or else the one that the ray hit.
    int triangle() const;
    PixelFacts facts() const;
};

/// Explains pixels and runs errands, off the UI thread and on devices of its own.
class Inspector {
public:
    struct Events {
        std::function<void(const std::string& message, bool is_error)> done;
        std::function<void(const Error&)> gpu_lost;
    };

    /// Returns what to tell the user.
    using Errand = std::function<std::string(Workspace&)>;

    Inspector(const DeviceFactory& make_device, Events events, const std::function<void()>& wake);

    /// Replaces any question that hasn't been started on.
    void explain(const Shot& shot, PixelPosition pixel, const std::optional<Variant>& against);
    void forget();
    void run(Errand errand) { errands_.push_back(std::move(errand)); }
    void update();

    /// It stays until the next one is ready.
    const std::optional<Inspected>& inspected() const { return inspected_; }
    bool is_explaining() const { return answered_ != asked_; }
    bool busy() const { return is_explaining() || !errands_.empty() || worker_.busy(); }
    bool has_errands() const { return !errands_.empty() || on_errand_; }
    Worker& worker() { return worker_; }

private:
    void start_errand();
    void start_explaining();

    Workspace workspace_;
    Events events_;
    Inspected question_;
    std::optional<Variant> against_;
    uint64_t asked_ = 0;
    uint64_t answered_ = 0;
    std::optional<Inspected> inspected_;
    std::deque<Errand> errands_;
    bool on_errand_ = false;
    Worker worker_;
};

}  // namespace nancast::viewer
