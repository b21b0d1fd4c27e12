#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <atomic>
#include <cstring>

#include "base/error.h"
#include "base/parallel.h"
#include "bench/tracing/median_time.h"
#include "bench/tracing/peer.h"
#include "raycast/kernel/camera_ray.h"
#include "raycast/kernel/occlusion.h"

// Without FMA instructions, making the rays would cost the peer a library call for each product.
#if defined(__x86_64__) && !defined(__clang__)
#define NANCAST_WITH_FMA [[gnu::target_clones("fma", "default"), gnu::flatten]]
#else
#define NANCAST_WITH_FMA
#endif

namespace nancast::bench {
namespace {

constexpr int embree_tile = 16;

RTCRay embree_ray(const Ray& ray) {
    const Vec3 o = ray.origin;
    const Vec3 d = ray.direction;
    return {o.x, o.y, o.z, ray.t_min, d.x, d.y, d.z, 0, ray.t_max, ~0U, 0, 0};
}

PixelHit embree_nearest(RTCScene scene, const Ray& ray) {
    RTCRayHit query;
    query.ray = embree_ray(ray);
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
#if RTC_VERSION_MAJOR >= 4
    rtcIntersect1(scene, &query);
#else
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(scene, &context, &query);
#endif
    if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return {scalar::infinity(), no_triangle};
    return {query.ray.tfar, static_cast<int>(query.hit.primID)};
}

bool embree_blocked(RTCScene scene, const Ray& ray) {
    RTCRay query = embree_ray(ray);
#if RTC_VERSION_MAJOR >= 4
    rtcOccluded1(scene, &query);
#else
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcOccluded1(scene, &context, &query);
#endif
    return query.tfar < 0;
}

NANCAST_WITH_FMA void embree_cast_tile(RTCScene scene, const MeshView& mesh,
                                       const FrameSettings& settings, PixelPosition corner,
                                       Visibility& out) {
    for (int y = corner.y; y < std::min(corner.y + embree_tile, settings.height); ++y) {
        for (int x = corner.x; x < std::min(corner.x + embree_tile, settings.width); ++x) {
            const Ray ray = camera_ray(settings, {x, y});
            const PixelHit hit = out.hits.at(x, y) = embree_nearest(scene, ray);
            if (settings.ao_rays == 0 || hit.triangle == no_triangle) continue;
            const OcclusionSource source = occlusion_source(mesh, settings, ray, hit, {x, y});
            unsigned short blocked = 0;
            for (U32 i = 0; i < settings.ao_rays; ++i) {
                if (embree_blocked(scene, occlusion_ray(source, i, settings.diagonal))) ++blocked;
            }
            out.occluded.at(x, y) = blocked;
        }
    }
}

class EmbreePeer final : public Peer {
public:
    EmbreePeer() {
        if (!device_) fail_device("Embree did not start");
        const auto count_bytes = [](void* total, ssize_t change, bool) {
            *static_cast<std::atomic<ssize_t>*>(total) += change;
            return true;
        };
        rtcSetDeviceMemoryMonitorFunction(device_.get(), count_bytes, &bytes_);
    }

    std::string name() const override { return "embree"; }
    std::string description() const override { return "Embree " RTC_VERSION_STRING; }

    Visibility cast(const Job& job, int repeats) override {
        if (job.model != model_) rebuild_tree(job);
        const FrameSettings settings = frame_settings(job);
        const MeshView mesh = job.model->host_view();
        Visibility out{Image<PixelHit>(job.size), {}};
        if (job.ao > 0) out.occluded = Image<unsigned short>(job.size);
        const int across = (job.size.width + embree_tile - 1) / embree_tile;
        const int down = (job.size.height + embree_tile - 1) / embree_tile;
        out.milliseconds = median_time(repeats, [&] {
            parallel_for(size_t(across) * size_t(down), [&](size_t index) {
                const auto tile = static_cast<int>(index);
                embree_cast_tile(scene_.get(), mesh, settings,
                                 {tile % across * embree_tile, tile / across * embree_tile}, out);
            });
        });
        return out;
    }

    TreeCost rebuild_tree(const Job& job) override {
        model_ = job.model;
        scene_.reset(rtcNewScene(device_.get()));
        rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST);
        RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
        fill(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, model_->mesh().positions);
        fill(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, model_->mesh().faces);
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(scene_.get(), geometry);
        rtcReleaseGeometry(geometry);

        const ssize_t mesh_bytes = bytes_;
        const Stopwatch watch;
        rtcCommitScene(scene_.get());
        const TreeCost cost{watch.milliseconds(), static_cast<size_t>(bytes_ - mesh_bytes)};
        const RTCError error = rtcGetDeviceError(device_.get());
        if (error != RTC_ERROR_NONE) fail_device("Embree failed with error {}", int(error));
        return cost;
    }

private:
    /// Embree reads past the end of a buffer, so it gets padded copies of its own.
    template <class T>
    static void fill(RTCGeometry geometry, RTCBufferType type, RTCFormat format,
                     const std::vector<T>& values) {
        void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, sizeof(T), values.size());
        if (buffer == nullptr) fail_device("Embree is out of memory");
        std::memcpy(buffer, values.data(), values.size() * sizeof(T));
    }

    std::atomic<ssize_t> bytes_ = 0;
    std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device_{rtcNewDevice(nullptr),
                                                              rtcReleaseDevice};
    std::unique_ptr<RTCSceneTy, void (*)(RTCScene)> scene_{nullptr, rtcReleaseScene};
    std::shared_ptr<const Model> model_;
};

}  // namespace

std::unique_ptr<Peer> make_embree_peer() {
    return std::make_unique<EmbreePeer>();
}

}  // namespace nancast::bench
