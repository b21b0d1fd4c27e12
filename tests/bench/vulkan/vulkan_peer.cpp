#include "bench/vulkan/vulkan_peer.h"

#include <map>

#include "bench/vulkan/pipeline.h"
#include "bench/vulkan/scene.h"
#include "raycast/kernel/occlusion.h"

namespace nancast::bench {
namespace {

class VulkanPeer final : public Peer {
public:
    std::string name() const override { return "vulkan"; }
    std::string description() const override { return "Vulkan on " + context_.name(); }

    Visibility cast(const Job& job, int repeats) override {
        if (job.model != model_) rebuild_tree(job);
        if (job.ao == 0) return trace(job, 0, repeats);

        // The ao shader writes its count in place of the triangle, which takes an untimed pass.
        const Visibility counts = trace(job, job.ao, repeats);
        Visibility out{trace(job, 0, 1).hits, Image<unsigned short>(job.size), counts.milliseconds};
        for (size_t i = 0; i < job.size.area(); ++i) {
            out.occluded.pixels[i] = static_cast<unsigned short>(counts.hits.pixels[i].triangle);
        }
        return out;
    }

    TreeCost rebuild_tree(const Job& job) override {
        if (job.model != model_) {
            model_ = nullptr;
            mesh_.reset();
            mesh_ = std::make_unique<vulkan::TracedMesh>(context_, job.model->mesh());
            model_ = job.model;
        }
        return mesh_->build();
    }

private:
    Visibility trace(const Job& job, U32 ao, int repeats) {
        const size_t bytes = job.size.area() * sizeof(PixelHit);
        const vulkan::Buffer answers = context_.allocate(bytes);
        const FrameSettings settings = frame_settings(job);
        const vulkan::FrameConstants constants{mesh_->top.address(),
                                               mesh_->positions.address,
                                               mesh_->faces.address,
                                               answers.address,
                                               settings.camera,
                                               ao_lift * settings.diagonal,
                                               ao_reach * settings.diagonal};
        const vulkan::Pipeline& pipeline = pipelines_.try_emplace(ao, context_, ao).first->second;
        Visibility out{Image<PixelHit>(job.size), {}, pipeline.trace(constants, job.size, repeats)};
        context_.download(answers, out.hits.pixels.data(), bytes);
        return out;
    }

    vulkan::Context context_;
    std::map<U32, vulkan::Pipeline> pipelines_;
    std::unique_ptr<vulkan::TracedMesh> mesh_;
    std::shared_ptr<const Model> model_;
};

}  // namespace

std::unique_ptr<Peer> make_vulkan_peer() {
    return std::make_unique<VulkanPeer>();
}

}  // namespace nancast::bench
