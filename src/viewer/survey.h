#pragma once

#include <stop_token>

#include "base/stopwatch.h"
#include "raycast/request/workspace.h"
#include "raydebug/frames.h"
#include "viewer/gl/texture.h"
#include "viewer/shot.h"
#include "viewer/spots.h"
#include "viewer/worker.h"

namespace nancast::viewer {

constexpr Rgb8 hidden_color{255, 152, 32};

/// The device for diagnosing a shot, from a workspace that no other thread uses, and its job there.
std::pair<Device&, Job> diagnosis_of(Workspace& workspace, const Shot& shot);

/// What watching a whole picture has shown.
struct Survey {
    Shot shot;
    Diagnosis diagnosis;
    std::vector<std::string> kernel_notes;  ///< Which switches leave the code as it was.
    std::string error;
    Counts counts;
    std::vector<Spot> spots;         ///< Of NaN and Inf.
    std::vector<Spot> hidden_spots;  ///< Of those, and of hidden and unwritten values.
    Image<Rgba8> marks;  ///< The origins in that view, else the hidden pixels; or empty.
};

/// Surveys the picture once it stands still.
class Surveyor {
public:
    struct Events {
        std::function<void(const Survey&)> surveyed;
        std::function<void(const Error&)> gpu_lost;
    };

    Surveyor(const DeviceFactory& make_device, Events events, const std::function<void()>& wake);

    enum class Need { not_yet, nothing, watch, find_fault };
    void update(const Shot& shot, Need need);

    /// It may be of an earlier shot.
    const Survey& last() const { return last_; }
    const Texture& marks() const { return marks_; }

    /// Also while it waits to see if the picture stays.
    bool busy() const { return is_due_ || worker_.busy(); }
    bool is_watching() const { return worker_.busy(); }
    Worker& worker() { return worker_; }

private:
    void start(const Shot& shot, Need need);
    void take(Survey survey);

    Workspace workspace_;
    Events events_;
    Shot current_;
    Stopwatch standing_;
    bool is_due_ = false;
    std::stop_source stop_;
    Survey last_;
    Texture marks_{Texture::Format::rgba8};
    Worker worker_;
};

}  // namespace nancast::viewer
