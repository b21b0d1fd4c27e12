#include "bench/tracing/agreement.h"

#include <algorithm>
#include <cmath>

#include "kernel/camera_ray.h"

namespace nancast::bench {
namespace {

/// How far apart two float computations may put a point, as a share of its coordinates.
constexpr double rounding_share = 16 * 0x1p-24;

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

/// How far from the face's plane rounding may put a hit. A sliver's plane is ill-defined.
double plane_slack(const Triangle& triangle, double slack) {
    const Vec3d a = Vec3d(triangle.v1) - Vec3d(triangle.v0);
    const Vec3d b = Vec3d(triangle.v2) - Vec3d(triangle.v0);
    const double longest = std::max({math::length(a), math::length(b), math::length(a - b)});
    const double thinness = longest * longest / math::length(math::cross(a, b));
    return slack + std::fmin(slack * thinness / 16, longest);
}

/// The member of Agreement that counts this ray.
size_t Agreement::*classify(const MeshView& mesh, const Ray& ray, PixelHit near, PixelHit far) {
    if (std::isnan(near.t) || std::isnan(far.t)) return &Agreement::wrong;
    if (near.triangle == no_triangle && far.triangle == no_triangle) return &Agreement::same;
    if (far.t < near.t) std::swap(near, far);
    if (near.triangle == no_triangle) return &Agreement::wrong;

    const Triangle triangle = mesh.triangle(near.triangle);
    const double slack =
        rounding_share *
        std::max({vector::largest_magnitude(ray.origin), vector::largest_magnitude(triangle.v0),
                  vector::largest_magnitude(triangle.v1), vector::largest_magnitude(triangle.v2),
                  near.t});
    // A slanted face turns a small error across the ray into a large one along it.
    const double facing =
        std::abs(exact::dot(exact::face_normal(triangle, ray.direction), ray.direction));
    if (far.triangle != no_triangle &&
        (double(far.t) - near.t) * facing <= plane_slack(triangle, slack)) {
        return near.triangle == far.triangle ? &Agreement::same : &Agreement::tied;
    }
    return distance_to_outline(ray, triangle) <= slack ? &Agreement::grazing : &Agreement::wrong;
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
