#include "golden/nudge.h"

#include <algorithm>

namespace nancast {
namespace {

RayImage nudged_rays(const RayImage& rays, float dx, float dy) {
    RayImage moved = rays;
    for (int y = 0; y < rays.size.height; ++y) {
        for (int x = 0; x < rays.size.width; ++x) {
            const int left = std::min(x, rays.size.width - 2);
            const int top = std::min(y, rays.size.height - 2);
            for (Vec3 StoredRay::*part : {&StoredRay::origin, &StoredRay::direction}) {
                moved.at(x, y).*part += (rays.at(left + 1, y).*part - rays.at(left, y).*part) * dx +
                                        (rays.at(x, top + 1).*part - rays.at(x, top).*part) * dy;
            }
        }
    }
    return moved;
}

}  // namespace

std::optional<Job> nudged_job(Job job, double dx, double dy) {
    if (job.rays) {
        if (job.size.width == 1 || job.size.height == 1) return std::nullopt;
        job.rays = std::make_shared<RayImage>(
            nudged_rays(*job.rays, static_cast<float>(dx), static_cast<float>(dy)));
        return job;
    }
    const CameraView view = camera_view(job.camera, job.size.height);
    const double distance = math::length(job.camera.target - job.camera.eye);
    job.camera.target += (Vec3d(view.right) * dx + Vec3d(view.down) * dy) * distance;
    return job;
}

}  // namespace nancast
