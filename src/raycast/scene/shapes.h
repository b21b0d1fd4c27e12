#pragma once

#include <functional>
#include <string>

#include "raycast/scene/camera.h"
#include "raycast/scene/mesh.h"

namespace nancast {

/// Makes a mesh of shapes, each in one linear colour. Solids are closed and face outward.
class MeshBuilder {
public:
    struct Point {
        Vec3d position, normal;
    };

    /// A smooth surface over 0..1 in u and v, which faces along du x dv.
    using Patch = std::function<Point(double u, double v)>;

    explicit MeshBuilder(std::string name) { mesh_.name = std::move(name); }

    // Flat: these have no vertex normals.
    void add_triangle(Vec3 a, Vec3 b, Vec3 c, Vec3 color);
    void add_quad(Vec3 a, Vec3 b, Vec3 c, Vec3 d, Vec3 color);
    /// `turn` is about +Y, in turns.
    void add_box(Vec3 center, Vec3 half_size, Vec3 color, double turn = 0);
    /// A chequered slab whose top is y = 0.
    void add_floor(float half_width, int tiles, Vec3 light, Vec3 dark);

    // Smooth, with normals and uvs. Faces that close up, as at a pole, are left out.
    void add_patch(const Patch& patch, int u_steps, int v_steps, Vec3 color);
    void add_sphere(Vec3 center, double radius, Vec3 color, int steps = 48);
    /// A tube around a closed curve over 0..1. The curve must never run parallel to `side`.
    void add_tube(const std::function<Vec3d(double)>& curve, Vec3d side, double radius, Vec3 color,
                  int steps, int ring_steps);
    /// The torus lies flat, with its axis along Y.
    void add_torus(Vec3 center, double radius, double thickness, Vec3 color, int steps = 64);
    /// An upright trefoil, about `radius` in all.
    void add_knot(Vec3 center, double radius, Vec3 color, int steps = 192);

    Mesh finish();

private:
    void add_face(Corners positions, Corners smooth, Vec3 color);

    Mesh mesh_;
};

/// What every command shows when it is given no mesh: closed solids, with nothing wrong.
Mesh demo_mesh();

CameraRequest demo_camera();

}  // namespace nancast
