#include "viewer/scene/orbit.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nancast::viewer {
namespace {

struct CameraAxes {
    Vec3d forward, right, down;
    double half_height;  ///< Of the picture, at distance 1.
};

CameraAxes axes_of(const Camera& camera) {
    const Vec3d forward = math::normalize(camera.target - camera.eye);
    const Vec3d right = math::normalize(math::cross(forward, camera.up));
    return {forward, right, math::cross(forward, right),
            std::tan(camera.fov * std::numbers::pi / 360)};
}

Vec3d rotated(Vec3d v, Vec3d axis, double angle) {
    return v * std::cos(angle) + math::cross(axis, v) * std::sin(angle) +
           axis * (math::dot(axis, v) * (1 - std::cos(angle)));
}

}  // namespace

Camera orbit(Camera camera, double right, double down) {
    constexpr double margin = 0.01;
    const Vec3d up = math::normalize(camera.up);
    const Vec3d offset = camera.eye - camera.target;
    const double polar = std::acos(std::clamp(math::dot(math::normalize(offset), up), -1.0, 1.0));
    const double tilt = std::clamp(polar - down, margin, std::numbers::pi - margin) - polar;
    camera.eye = camera.target + rotated(rotated(offset, axes_of(camera).right, tilt), up, -right);
    return camera;
}

Camera pan(Camera camera, double right, double down) {
    const CameraAxes axes = axes_of(camera);
    const double height = 2 * axes.half_height * math::length(camera.target - camera.eye);
    const Vec3d shift = (axes.right * right + axes.down * down) * height;
    camera.eye -= shift;
    camera.target -= shift;
    return camera;
}

Camera dolly(Camera camera, double factor) {
    const Vec3d offset = (camera.eye - camera.target) * factor;
    const double distance = math::length(offset);
    const double nearest = std::max(1e-6 * vector::largest_magnitude(camera.target), 1e-18);
    if (factor < 1 ? distance > nearest : distance < 1e18) camera.eye = camera.target + offset;
    return camera;
}

Camera frame_sphere(Camera camera, Vec3d centre, double radius, double aspect) {
    const CameraAxes axes = axes_of(camera);
    const double half_angle = std::atan(axes.half_height * std::min(aspect, 1.0));
    camera.target = centre;
    camera.eye = centre - axes.forward * ((radius > 0 ? radius : 1) / std::sin(half_angle));
    return camera;
}

Vec3d point_at(const Camera& camera, Size size, PixelPosition pixel, double distance) {
    const CameraAxes axes = axes_of(camera);
    const Vec3d across = axes.right * double(2 * pixel.x + 1 - size.width) +
                         axes.down * double(2 * pixel.y + 1 - size.height);
    return camera.eye +
           math::normalize(axes.forward + across * (axes.half_height / size.height)) * distance;
}

std::optional<std::array<PicturePoint, 2>> project_segment(const Camera& camera, Size size,
                                                           Vec3d from, Vec3d to) {
    const CameraAxes axes = axes_of(camera);
    const double focal = size.height / (2 * axes.half_height);
    // The picture's x and y, each times the depth, and the depth.
    const auto homogeneous = [&](Vec3d point) {
        const Vec3d offset = point - camera.eye;
        const double depth = math::dot(offset, axes.forward);
        return Vec3d{focal * math::dot(offset, axes.right) + 0.5 * size.width * depth,
                     focal * math::dot(offset, axes.down) + 0.5 * size.height * depth, depth};
    };
    Vec3d a = homogeneous(from);
    Vec3d b = homogeneous(to);
    for (const Vec3d side :
         {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{-1, 0, size.width}, Vec3d{0, -1, size.height}}) {
        const double at_a = math::dot(side, a);
        const double at_b = math::dot(side, b);
        if (!std::isfinite(at_a + at_b) || (at_a < 0 && at_b < 0)) return std::nullopt;
        if (at_a < 0 || at_b < 0) (at_a < 0 ? a : b) = a + (b - a) * (at_a / (at_a - at_b));
    }
    if (a.z <= 0 || b.z <= 0) return std::nullopt;
    return std::array{PicturePoint{a.x / a.z, a.y / a.z}, PicturePoint{b.x / b.z, b.y / b.z}};
}

}  // namespace nancast::viewer
