#include "raycast/scene/camera.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>

#include "base/error.h"
#include "base/parallel.h"

namespace nancast {
namespace {

double half_height(double fov) {
    return std::tan(fov * std::numbers::pi / 360);
}

bool is_along(Vec3d a, Vec3d b) {
    return !(math::length(math::cross(math::normalize(a), math::normalize(b))) > 1e-6);
}

/// From in front, a little above and to the right, for whichever way is up.
Vec3d framing_direction(Vec3d up) {
    up = math::normalize(up);
    const Vec3d front = std::abs(up.z) > 0.9 ? Vec3d{0, -1, 0} : Vec3d{0, 0, 1};
    return math::normalize(front + 0.45 * math::cross(up, front) + 0.42 * up);
}

/// The least distance from the target at which every corner of `bounds` is in view.
double framing_distance(const Camera& camera, Vec3d backward, const Box& bounds, double aspect) {
    const Vec3d right = math::normalize(math::cross(camera.up, backward));
    const Vec3d up = math::cross(backward, right);
    const double slope = half_height(camera.fov) / 1.05;
    double distance = 0;
    for (int i = 0; i < 8; ++i) {
        const Vec3d corner{(i & 1 ? bounds.max : bounds.min).x, (i & 2 ? bounds.max : bounds.min).y,
                           (i & 4 ? bounds.max : bounds.min).z};
        const Vec3d offset = corner - camera.target;
        const double reach =
            std::max(std::abs(math::dot(offset, up)), std::abs(math::dot(offset, right)) / aspect);
        distance = std::max(distance, math::dot(offset, backward) + reach / slope);
    }
    return distance > 0 ? distance : 1;
}

/// A stray vertex is this many times further from the middle than three quarters of the others.
constexpr float stray_factor = 64;

std::vector<Vec3> sample_of_vertices(const Mesh& mesh) {
    std::vector<Vec3> sample;
    const size_t stride = mesh.faces.size() / 2048 + 1;
    for (size_t face = 0; face < mesh.faces.size(); face += stride) {
        for (const U32 corner : mesh.faces[face].index) {
            if (vector::is_finite(mesh.positions[corner])) sample.push_back(mesh.positions[corner]);
        }
    }
    return sample;
}

template <class Measure>
float quantile(const std::vector<Vec3>& points, size_t quarters, Measure measure) {
    std::vector<float> values(points.size());
    std::ranges::transform(points, values.begin(), measure);
    const auto chosen = values.begin() + static_cast<ptrdiff_t>((values.size() - 1) * quarters / 4);
    std::ranges::nth_element(values, chosen);
    return *chosen;
}

}  // namespace

Camera place_camera(const CameraRequest& request, const Box& bounds, double aspect,
                    std::vector<std::string>& notes) {
    Camera camera;
    camera.fov = request.fov.value_or(camera.fov);
    camera.up = request.up.value_or(camera.up);
    if (camera.up == Vec3d{0, 0, 0}) fail("the camera's up is 0,0,0, which is no direction");
    camera.target = request.target.value_or(Vec3d(bounds.center()));
    if (!request.eye) {
        const Vec3d backward = framing_direction(camera.up);
        camera.eye = camera.target + backward * framing_distance(camera, backward, bounds, aspect);
        return camera;
    }

    camera.eye = *request.eye;
    if (camera.eye == camera.target) {
        if (request.target) fail("the eye and the target are the same point");
        camera.target.z -= std::max(1.0, std::abs(camera.target.z));
        notes.emplace_back("the eye is at the mesh's centre, so it looks along -Z");
    }
    const Vec3d sight = camera.target - camera.eye;
    if (is_along(sight, camera.up)) {
        camera.up = is_along(sight, {0, 0, 1}) ? Vec3d{0, 1, 0} : Vec3d{0, 0, -1};
        notes.push_back(fmt::format("up is along the line of sight, so {},{},{} is used instead",
                                    camera.up.x, camera.up.y, camera.up.z));
    }
    return camera;
}

CameraView camera_view(const Camera& camera, int image_height) {
    const Vec3d forward = math::normalize(camera.target - camera.eye);
    const Vec3d right = math::normalize(math::cross(forward, camera.up));
    const double pixel = 2 * half_height(camera.fov) / image_height;
    return {Vec3(camera.eye), Vec3(forward), Vec3(right * pixel),
            Vec3(math::cross(forward, right) * pixel)};
}

Box framing_bounds(const Mesh& mesh) {
    const std::vector<Vec3> sample = sample_of_vertices(mesh);
    Vec3 middle{0, 0, 0};
    const auto distance = [&](Vec3 point) { return vector::largest_magnitude(point - middle); };
    float reach = 0;
    if (!sample.empty()) {
        for (int axis = 0; axis < 3; ++axis)
            middle[axis] = quantile(sample, 2, [axis](Vec3 p) { return p[axis]; });
        reach = stray_factor * quantile(sample, 3, distance);
    }

    Box bounds = Box::empty();
    std::mutex mutex;
    parallel_ranges(mesh.faces.size(), 32768, [&](size_t begin, size_t end) {
        Box part = Box::empty();
        for (size_t face = begin; face < end; ++face) {
            for (const U32 corner : mesh.faces[face].index) {
                const Vec3 point = mesh.positions[corner];
                if (vector::is_finite(point) && (reach == 0 || distance(point) <= reach))
                    part.grow(point);
            }
        }
        const std::lock_guard lock(mutex);
        bounds.grow(part);
    });
    return bounds.is_empty() ? Box{{-1, -1, -1}, {1, 1, 1}} : bounds;
}

}  // namespace nancast
