// The selected pixel's triangle and rays, drawn into the scene.
#include <algorithm>
#include <cmath>

#include "viewer/panels/panels.h"
#include "viewer/scene/orbit.h"

namespace nancast::viewer {
namespace {

constexpr ImU32 triangle_ink = IM_COL32(255, 226, 92, 255);
constexpr size_t most_rays = 32;

bool is_finite(Vec3d point) {
    return std::isfinite(point.x + point.y + point.z);
}

class SceneLines {
public:
    SceneLines(ImDrawList& canvas, const Job& job, const Pane& pane)
        : canvas_(canvas), job_(job), pane_(pane) {}

    /// Gives the end that is seen, if any of it is.
    std::optional<ImVec2> line(Vec3d from, Vec3d to, ImU32 color, const std::string& name) const {
        const auto ends = project_segment(job_.camera, job_.size, from, to);
        if (!ends) return std::nullopt;
        const ImVec2 start = pane_.point((*ends)[0].x, (*ends)[0].y);
        const ImVec2 end = pane_.point((*ends)[1].x, (*ends)[1].y);
        outlined_line(canvas_, start, end, color);
        name_area(name, start, end);
        return end;
    }

    std::array<Vec3d, 3> corners_of(int triangle) const {
        const Mesh& mesh = job_.model->mesh();
        const auto corner = [&](int i) {
            return Vec3d(mesh.positions[mesh.faces.at(size_t(triangle)).index[i]]);
        };
        return {corner(0), corner(1), corner(2)};
    }

    /// On the plane of its triangle, or else well on its way out of the scene.
    Vec3d end_of(const CastRay& cast) const {
        const Vec3d origin(cast.ray.origin), direction(cast.ray.direction);
        if (cast.triangle != no_triangle) {
            const auto [a, b, c] = corners_of(cast.triangle);
            const Vec3d normal = math::cross(b - a, c - a);
            return origin +
                   direction * (math::dot(a - origin, normal) / math::dot(direction, normal));
        }
        const Box& bounds = job_.model->bounds();
        const double reach =
            math::length(Vec3d(bounds.max) - Vec3d(bounds.min)) / 4 +
            (cast.is_from_camera ? math::length(Vec3d(bounds.center()) - origin) : 0);
        return origin +
               direction * std::min(reach / math::length(direction), double{cast.ray.t_max});
    }

private:
    ImDrawList& canvas_;
    const Job& job_;
    const Pane& pane_;
};

/// Where a ray of the story stands among those that a finding's operands came from: 1 for the last,
/// and 0 if it is not among them.
size_t rank_behind(const Finding& finding, size_t index, const PixelStory& story) {
    const auto& listed = story.facts.json.at("rays").at(index);
    const auto behind = finding.requests.json.value("rays", nlohmann::ordered_json::array());
    const auto found = std::find_if(behind.rbegin(), behind.rend(), [&](const auto& ray) {
        return ray["origin"] == listed["origin"] && ray["direction"] == listed["direction"];
    });
    return found == behind.rend() ? 0 : size_t(found - behind.rbegin()) + 1;
}

/// The indices of the rays of the first finding's sample, or else of the first sample. Of too many,
/// those behind that finding.
std::vector<size_t> rays_to_draw(const std::vector<CastRay>& rays, const Explanation& explanation) {
    const Finding* finding = explanation.findings.empty() ? nullptr : explanation.findings.data();
    const uint32_t wanted = finding != nullptr ? finding->sample.value_or(0) : 0;
    std::vector<size_t> indices;
    uint32_t sample = 0;
    for (size_t i = 0; i < rays.size(); ++i) {
        sample += i > 0 && rays[i].is_from_camera ? 1 : 0;
        if (sample == wanted) indices.push_back(i);
    }
    if (indices.size() > most_rays && finding != nullptr && finding->requests.json.contains("rays"))
        std::erase_if(indices,
                      [&](size_t i) { return rank_behind(*finding, i, *explanation.story) == 0; });
    indices.resize(std::min(indices.size(), most_rays));
    return indices;
}

/// It is no number itself, or is the last that a finding's operands came from.
bool is_bad_ray(const CastRay& cast, size_t index, const Explanation& explanation) {
    return !is_finite(Vec3d(cast.ray.origin) + Vec3d(cast.ray.direction)) ||
           std::ranges::any_of(explanation.findings, [&](const Finding& finding) {
               return rank_behind(finding, index, *explanation.story) == 1;
           });
}

}  // namespace

void draw_ray_path(ImDrawList& canvas, const Inspected& inspected, const Job& job,
                   const Pane& pane) {
    const SceneLines scene(canvas, job, pane);
    if (const int triangle = inspected.triangle(); triangle != no_triangle) {
        const std::array<Vec3d, 3> corners = scene.corners_of(triangle);
        for (size_t i = 0; i < corners.size(); ++i)
            scene.line(corners[i], corners[(i + 1) % 3], triangle_ink,
                       fmt::format("triangle edge {}", i));
    }
    const Explanation& explanation = inspected.explanation;
    if (!explanation.story) return;
    const std::vector<CastRay> rays = cast_rays(explanation.story->handovers);
    std::vector<ImVec2> labels;
    Vec3d reached = inspected.shot.job.camera.eye;
    const bool has_moved = !same_rays(inspected.shot.job, job);
    // With one sample, the camera's ray is not among those that were cast.
    if (rays.empty() || !rays[0].is_from_camera) {
        const PixelFacts facts = inspected.facts();
        const Vec3d end = scene.end_of({true, facts.ray, facts.triangle});
        if (is_finite(end) && has_moved) scene.line(reached, end, ink::text, "camera ray");
        if (is_finite(end)) reached = end;
    }
    for (const size_t index : rays_to_draw(rays, explanation)) {
        const CastRay& cast = rays[index];
        // From where it was cast, a camera's ray is only the pixel itself.
        if (cast.is_from_camera && !has_moved) {
            reached = scene.end_of(cast);
            continue;
        }
        const bool is_bad = is_bad_ray(cast, index, explanation);
        const ImU32 color = is_bad                         ? ink::error
                            : cast.triangle == no_triangle ? ink::link
                                                           : ink::text;
        // A ray that is no number is a point: its origin, or else where the path had got to.
        const Vec3d from = is_finite(Vec3d(cast.ray.origin)) ? Vec3d(cast.ray.origin) : reached;
        const Vec3d to = is_finite(scene.end_of(cast)) ? scene.end_of(cast) : from;
        reached = to;
        const auto end =
            scene.line(from, to, color, fmt::format("{}ray {}", is_bad ? "bad " : "", index));
        if (!end) continue;
        canvas.AddCircleFilled(*end, em(0.25F), color);
        const auto is_near = [&](ImVec2 other) {
            return ImLengthSqr(other - *end) < em(1.6F) * em(1.6F);
        };
        if (!is_bad && std::ranges::any_of(labels, is_near)) continue;
        labels.push_back(*end);
        plate_text(canvas, *end + em(0.4F, 0.2F), {0, 0}, std::to_string(index), color);
    }
}

}  // namespace nancast::viewer
