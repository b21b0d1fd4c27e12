#include "bench/tracing/agreement.h"

#include <algorithm>
#include <cmath>

#include "raycast/kernel/camera_ray.h"

namespace nancast::bench {
namespace {

/// How far apart two float computations may put a point of the triangle.
double slack_of(const Ray& ray, const Triangle& triangle) {
    using vector::largest_magnitude;
    return 0x1p-20 * std::max({largest_magnitude(ray.origin), largest_magnitude(triangle.v0),
                               largest_magnitude(triangle.v1), largest_magnitude(triangle.v2)});
}

/// The distance from the ray's line to the triangle's outline, seen along the ray.
double distance_to_outline(const Ray& ray, const Triangle& triangle) {
    const Vec3d direction = math::normalize(Vec3d(ray.direction));
    const auto flatten = [&](Vec3 corner) {
        const Vec3d offset = Vec3d(corner) - Vec3d(ray.origin);
        return offset - direction * math::dot(offset, direction);
    };
    const Vec3d corners[] = {flatten(triangle.v0), flatten(triangle.v1), flatten(triangle.v2)};
    double nearest = HUGE_VAL;
    for (int i = 0; i < 3; ++i) {
        const Vec3d edge = corners[(i + 1) % 3] - corners[i];
        const double square = math::dot(edge, edge);
        const double along = square > 0 ? -math::dot(corners[i], edge) / square : 0;
        nearest = std::min(nearest, math::length(corners[i] + edge * std::clamp(along, 0.0, 1.0)));
    }
    return nearest;
}

/// Whether the point at `hit.t` lies in the plane of `hit.triangle`, but for rounding.
bool lies_in_plane(const MeshView& mesh, const Ray& ray, PixelHit hit) {
    const Triangle triangle = mesh.triangle(hit.triangle);
    const Vec3d corner(triangle.v0);
    const Vec3d a = Vec3d(triangle.v1) - corner;
    const Vec3d b = Vec3d(triangle.v2) - corner;
    const Vec3d normal = math::cross(a, b);
    const double twice_area = math::length(normal);
    const double longest = std::max({math::length(a), math::length(b), math::length(a - b)});
    const Vec3d point = Vec3d(ray.origin) + Vec3d(ray.direction) * double(hit.t);
    // Rounding tilts a sliver's plane by more, the thinner it is.
    const double tolerance = slack_of(ray, triangle) * (1 + longest * longest / twice_area / 16);
    if (twice_area == 0) return std::isfinite(hit.t);
    return std::abs(math::dot(point - corner, normal)) <= tolerance * twice_area;
}

/// The member of Agreement that counts this ray.
size_t Agreement::*classify(const MeshView& mesh, const Ray& ray, PixelHit near, PixelHit far) {
    for (const PixelHit hit : {near, far}) {
        const bool sound = hit.triangle == no_triangle ? hit.t == scalar::infinity()
                                                       : lies_in_plane(mesh, ray, hit);
        if (!sound) return &Agreement::wrong;
    }
    if (near.triangle == far.triangle) return &Agreement::same;
    if (far.t < near.t) std::swap(near, far);

    const bool both_hit = far.triangle != no_triangle;
    if (both_hit && (lies_in_plane(mesh, ray, {far.t, near.triangle}) ||
                     lies_in_plane(mesh, ray, {near.t, far.triangle}))) {
        return &Agreement::tied;
    }
    const Triangle missed = mesh.triangle(near.triangle);
    return distance_to_outline(ray, missed) <= slack_of(ray, missed) ? &Agreement::grazing
                                                                     : &Agreement::wrong;
}

}  // namespace

Agreement compare_answers(const Job& job, const Visibility& first, const Visibility& second) {
    const FrameSettings settings = frame_settings(job);
    const MeshView mesh = job.model->host_view();
    Agreement agreement;
    for (int y = 0; y < job.size.height; ++y) {
        for (int x = 0; x < job.size.width; ++x) {
            const PixelHit a = first.hits.at(x, y);
            const PixelHit b = second.hits.at(x, y);
            ++(agreement.*classify(mesh, camera_ray(settings, {x, y}), a, b));
            if (job.ao == 0 || a.triangle != b.triangle || a.triangle == no_triangle) continue;
            agreement.ao_rays += job.ao;
            agreement.ao_differing +=
                size_t(std::abs(first.occluded.at(x, y) - second.occluded.at(x, y)));
        }
    }
    return agreement;
}

AnswerSummary summarize(const Visibility& answers) {
    AnswerSummary summary;
    for (size_t i = 0; i < answers.hits.pixels.size(); ++i) {
        if (answers.hits.pixels[i].triangle == no_triangle) continue;
        ++summary.hits;
        summary.mean_distance += answers.hits.pixels[i].t;
        if (!answers.occluded.pixels.empty()) summary.mean_occluded += answers.occluded.pixels[i];
    }
    const auto hits = double(std::max<size_t>(summary.hits, 1));
    summary.mean_distance /= hits;
    summary.mean_occluded /= hits;
    return summary;
}

}  // namespace nancast::bench
