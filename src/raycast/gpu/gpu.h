// The gpu device's class, for the files that implement it.
#pragma once

#include <map>

#include "cuda/module.h"
#include "cuda/timer.h"
#include "raycast/gpu/compaction.h"
#include "raycast/gpu/resident_model.h"
#include "raycast/gpu/tally.h"

namespace nancast::gpu {

class GpuDevice : public Device, public StagedDevice, public ResidentDevice, public WatchingDevice {
public:
    DeviceKind kind() const override { return DeviceKind::gpu; }
    std::string description() const override;
    std::string arch() const override;
    Preparation prepare(const Job& job) override;
    Frame render(const Job& job) override;
    ResidentFrame render_into(const Job& job, U64 pixels) override;
    Visibility cast(const Job& job, int repeats) override;
    TreeCost rebuild_tree(const Job& job) override;

    FrameSummary render_untouched(const Job& job) override;
    PixelOutput untouched_pixel(size_t index) const override;
    void prepare_patched(const PatchedKernel& kernel) override;
    PatchedFrame render_patched(const Job& job, const PatchedKernel& kernel, bool compare) override;

private:
    using SharedModule = std::shared_ptr<const cuda::Module>;

    /// Loads `image`, a cubin or PTX, unless a module with that key is still loaded.
    SharedModule module_for(const std::string& key, const std::string& image);
    SharedModule module_for(const Job& job);
    std::shared_ptr<ResidentModel> resident(const Job& job);

    /// The job's inputs on the GPU. The outputs are this device's own buffers.
    FrameData frame_data(const Job& job);

    /// These wait for the kernels, and return their milliseconds.
    double run(const Job& job, const FrameData& data);
    double run_plain(const cuda::Module& module, const Job& job, const FrameData& data);

    /// From this device's own buffers.
    Frame download_frame(const Job& job, double milliseconds) const;

    std::mutex modules_mutex_, models_mutex_;
    std::vector<std::pair<std::string, SharedModule>> modules_;  ///< The last used comes last.
    std::vector<std::shared_ptr<ResidentModel>> models_;
    std::shared_ptr<const RayImage> uploaded_rays_;
    cuda::Buffer rays_, pixels_, hits_, occluded_;
    cuda::Buffer patched_pixels_, patched_hits_, records_;
    Compaction compaction_;
    cuda::Timer timer_;
    Tally tally_;
};

}  // namespace nancast::gpu
