#pragma once

#include <stop_token>

#include "raycast/request/workspace.h"
#include "viewer/shot.h"
#include "viewer/worker.h"

namespace nancast::viewer {

/// What flipping each switch in turn does to a picture, as `compare` finds it.
struct Responsibility {
    Shot shot;
    std::vector<std::string> responsible;     ///< Switches that change which pixels have a NaN.
    std::vector<std::string> changes_values;  ///< Those that move a value by more than rounding.
    std::string error;
};

class SwitchSearch {
public:
    SwitchSearch(const DeviceFactory& make_device, Worker::Failed gpu_lost,
                 const std::function<void()>& wake);

    /// Only when not busy.
    void start(const Shot& shot);

    /// The search leaves no result, and stays busy until the variants in hand are compiled.
    void cancel() { stop_.request_stop(); }
    bool is_cancelled() const { return stop_.stop_requested(); }

    /// Its shot is empty until a search has ended.
    const Responsibility& last() const { return last_; }
    bool busy() const { return worker_.busy(); }
    Worker& worker() { return worker_; }

private:
    Workspace workspace_;
    Worker::Failed gpu_lost_;
    Responsibility last_;
    std::stop_source stop_;
    Worker worker_;
};

}  // namespace nancast::viewer
