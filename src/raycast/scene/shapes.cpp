#include "raycast/scene/shapes.h"

#include <cmath>
#include <numbers>

namespace nancast {
namespace {

/// Exact at every quarter turn, so that seams and poles close.
double sine_of_turns(double turns) {
    const double part = turns - std::floor(turns);
    return part == 0.5 ? 0 : std::sin(2 * std::numbers::pi * part);
}

double cosine_of_turns(double turns) {
    return sine_of_turns(turns - std::floor(turns) + 0.25);
}

}  // namespace

void MeshBuilder::add_face(Corners positions, Corners smooth, Vec3 color) {
    const auto corner = [&](int i) { return mesh_.positions[positions.index[i]]; };
    const bool is_smooth = smooth.index[0] != no_index;
    if (is_smooth && (corner(0) == corner(1) || corner(1) == corner(2) || corner(2) == corner(0)))
        return;
    mesh_.faces.push_back(positions);
    mesh_.normals.corners.push_back(smooth);
    mesh_.face_colors.push_back(color);
}

void MeshBuilder::add_triangle(Vec3 a, Vec3 b, Vec3 c, Vec3 color) {
    const auto first = static_cast<U32>(mesh_.positions.size());
    mesh_.positions.insert(mesh_.positions.end(), {a, b, c});
    add_face({{first, first + 1, first + 2}}, {{no_index, no_index, no_index}}, color);
}

void MeshBuilder::add_quad(Vec3 a, Vec3 b, Vec3 c, Vec3 d, Vec3 color) {
    add_triangle(a, b, c, color);
    add_triangle(a, c, d, color);
}

void MeshBuilder::add_box(Vec3 center, Vec3 half_size, Vec3 color, double turn) {
    const double sine = sine_of_turns(turn), cosine = cosine_of_turns(turn);
    for (int axis = 0; axis < 3; ++axis) {
        for (const float side : {-1.0F, 1.0F}) {
            const auto corner = [&](float u, float v) {
                Vec3 p = half_size;
                p[axis] *= side;
                p[(axis + 1) % 3] *= u * side;
                p[(axis + 2) % 3] *= v;
                return center + Vec3{cosine * p.x + sine * p.z, p.y, cosine * p.z - sine * p.x};
            };
            add_quad(corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1), color);
        }
    }
}

void MeshBuilder::add_floor(float half_width, int tiles, Vec3 light, Vec3 dark) {
    const Vec3 drop{0, -half_width / 20, 0};
    const auto at = [&](int i, int j) {
        return Vec3{2 * i - tiles, 0, 2 * j - tiles} * (half_width / static_cast<float>(tiles));
    };
    for (int i = 0; i < tiles; ++i) {
        for (int j = 0; j < tiles; ++j) {
            const Vec3 p[] = {at(i, j), at(i, j + 1), at(i + 1, j + 1), at(i + 1, j)};
            const bool on_rim[] = {i == 0, j == tiles - 1, i == tiles - 1, j == 0};
            add_quad(p[0], p[1], p[2], p[3], (i + j) % 2 == 0 ? light : dark);
            add_quad(p[3] + drop, p[2] + drop, p[1] + drop, p[0] + drop, dark);
            for (int k = 0; k < 4; ++k) {
                const Vec3 next = p[(k + 1) % 4];
                if (on_rim[k]) add_quad(next, p[k], p[k] + drop, next + drop, dark);
            }
        }
    }
}

void MeshBuilder::add_patch(const Patch& patch, int u_steps, int v_steps, Vec3 color) {
    const auto first_position = static_cast<U32>(mesh_.positions.size());
    const auto first_normal = static_cast<U32>(mesh_.normals.values.size());
    for (int j = 0; j <= v_steps; ++j) {
        for (int i = 0; i <= u_steps; ++i) {
            const double u = double(i) / u_steps, v = double(j) / v_steps;
            const Point point = patch(u, v);
            mesh_.positions.emplace_back(point.position);
            mesh_.normals.values.emplace_back(point.normal);
            mesh_.uvs.values.push_back({float(u), float(v)});
        }
    }
    const auto add = [&](U32 a, U32 b, U32 c) {
        add_face({{first_position + a, first_position + b, first_position + c}},
                 {{first_normal + a, first_normal + b, first_normal + c}}, color);
    };
    const auto row = static_cast<U32>(u_steps + 1);
    for (U32 j = 0; j < U32(v_steps); ++j) {
        for (U32 i = j * row; i + 1 < (j + 1) * row; ++i) {
            add(i, i + 1, i + row + 1);
            add(i, i + row + 1, i + row);
        }
    }
}

void MeshBuilder::add_sphere(Vec3 center, double radius, Vec3 color, int steps) {
    const auto point = [&](double u, double v) {
        const double ring = sine_of_turns(v / 2);
        const Vec3d normal{ring * sine_of_turns(u), -cosine_of_turns(v / 2),
                           ring * cosine_of_turns(u)};
        return Point{Vec3d(center) + radius * normal, normal};
    };
    add_patch(point, steps, steps / 2, color);
}

void MeshBuilder::add_tube(const std::function<Vec3d(double)>& curve, Vec3d side, double radius,
                           Vec3 color, int steps, int ring_steps) {
    const auto point = [&](double u, double v) {
        u -= std::floor(u);
        const Vec3d along = math::normalize(curve(u + 1e-4) - curve(u - 1e-4));
        const Vec3d across = math::normalize(math::cross(side, along));
        const Vec3d normal =
            sine_of_turns(v) * across + cosine_of_turns(v) * math::cross(along, across);
        return Point{curve(u) + radius * normal, normal};
    };
    add_patch(point, steps, ring_steps, color);
}

void MeshBuilder::add_torus(Vec3 center, double radius, double thickness, Vec3 color, int steps) {
    const auto circle = [&](double t) {
        return Vec3d(center) + radius * Vec3d{sine_of_turns(t), 0, cosine_of_turns(t)};
    };
    add_tube(circle, {0, 1, 0}, thickness, color, steps, steps * 3 / 8);
}

void MeshBuilder::add_knot(Vec3 center, double radius, Vec3 color, int steps) {
    const auto trefoil = [&](double t) {
        const Vec3d point{sine_of_turns(t) + 2 * sine_of_turns(2 * t),
                          cosine_of_turns(t) - 2 * cosine_of_turns(2 * t), -sine_of_turns(3 * t)};
        return Vec3d(center) + point * (radius / 3.6);
    };
    add_tube(trefoil, {0, 0, 1}, radius / 6, color, steps, steps / 8);
}

Mesh MeshBuilder::finish() {
    if (mesh_.normals.values.empty()) mesh_.normals.corners.clear();
    mesh_.uvs.corners = mesh_.normals.corners;
    return std::move(mesh_);
}

Mesh demo_mesh() {
    MeshBuilder scene("demo");
    scene.add_floor(3, 10, {0.62, 0.61, 0.58}, {0.36, 0.37, 0.39});
    scene.add_box({0, 0.13, -0.3}, {0.85, 0.12, 0.6}, {0.10, 0.11, 0.14});
    scene.add_knot({0, 1.45, -0.3}, 1.2, {0.85, 0.36, 0.08});
    scene.add_sphere({-1.75, 0.55, 0.6}, 0.55, {0.07, 0.28, 0.68});
    scene.add_sphere({-0.75, 0.24, 1.5}, 0.24, {0.82, 0.80, 0.74}, 32);
    scene.add_torus({1.15, 0.17, 1.35}, 0.45, 0.17, {0.10, 0.50, 0.30});
    scene.add_box({1.95, 0.41, -0.5}, {0.4, 0.4, 0.4}, {0.66, 0.10, 0.09}, 0.1);
    scene.add_sphere({1.95, 1.09, -0.5}, 0.28, {0.85, 0.68, 0.15}, 32);
    return scene.finish();
}

CameraRequest demo_camera() {
    return {Vec3d{1.9, 2.9, 6.6}, Vec3d{0, 0.8, 0}, Vec3d{0, 1, 0}, 36};
}

}  // namespace nancast
