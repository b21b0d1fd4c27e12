#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "base/recent.h"
#include "raycast/device.h"

namespace nancast {

/// Turns requests into jobs, and keeps the meshes and devices that later ones can use again.
/// A file that has changed is read again. Safe from any thread.
class Workspace {
public:
    explicit Workspace(DeviceFactory factory) : factory_(std::move(factory)) {}

    /// Reads the request's files. `job.arch` is final only after `device_for`.
    Job job_for(const Request& request);

    /// The one that the request names. For `auto`, the GPU, else the CPU, else the emulator when
    /// the job has user code or compiler switches, or when `needs_ptx`. Sets `job.arch`, and adds
    /// `notes_on_gpu` to the job's own.
    Device& device_for(const Request& request, Job& job, bool needs_ptx = false);

    /// Why the machine's NVIDIA GPU can't be used, and what to do. Empty if it can, or there is
    /// none.
    std::vector<std::string> notes_on_gpu();

    /// Fails if the machine has none. A device lives as long as the workspace.
    Device& device(DeviceKind kind);

    /// Null if the machine has none.
    Device* find_device(DeviceKind kind);

private:
    struct KeptModel {
        std::shared_ptr<const Model> model;
        std::string stamp;  ///< The sizes and times of its files.
    };

    /// A model weighs as many as its faces, and at least an eighth of what is kept.
    static constexpr size_t most_kept_faces = 20'000'000;
    static size_t weight_of(const KeptModel& kept) {
        return std::max(kept.model->mesh().faces.size(), most_kept_faces / 8);
    }

    std::shared_ptr<const Model> model_for(const Request& request);

    DeviceFactory factory_;
    Recent<std::string, KeptModel> models_{most_kept_faces, weight_of};
    std::mutex devices_mutex_;
    std::map<DeviceKind, std::unique_ptr<Device>> devices_;
    std::map<DeviceKind, std::string> missing_;
};

}  // namespace nancast
