#pragma once

#include "raycast/kernel/exact.h"
#include "raycast/kernel/frame.h"

namespace nancast {

/// The point that a ray hit. Faces have two sides: both normals are turned toward the ray.
struct Surface {
    Vec3 position;
    Vec3 normal;            ///< Unit; NaN where the file has a zero or NaN normal at a corner.
    Vec3 geometric_normal;  ///< Unit, and never NaN.
    Vec3 view;              ///< Unit, toward the ray's origin.
    Vec3 color;             ///< Linear: the vertex colour times the base colour and its texture.
    Vec2 uv;
    int triangle;
    Hit hit;
    PixelPosition pixel;
    bool front_face;  ///< Whether the ray saw the corners run anticlockwise.
    float clearance;  ///< Rounding can leave `position` this far under the face.

    /// A ray that starts just off the face, on the side that it points to, at any scale.
    NANCAST_FN Ray ray_toward(Vec3 direction) const {
        const float lift = exact::dot(direction, geometric_normal) < 0 ? -clearance : clearance;
        return {exact::advance(position, lift, geometric_normal), direction};
    }
};

namespace surface {

constexpr float plain_grey = 0.7F;

/// Exact where the three are equal.
NANCAST_FN Vec3 blend(Vec3 a, Vec3 b, Vec3 c, const Hit& hit) {
    return a + (hit.u * (b - a) + hit.v * (c - a));
}

template <class T>
NANCAST_FN bool corner_values(const AttributeView<T>& attribute, int face, T (&values)[3]) {
    if (attribute.values == nullptr) return false;
    const Corners corners = attribute.corners[face];
    if (corners.index[0] == no_index) return false;
    NANCAST_UNROLL
    for (int i = 0; i < 3; ++i) values[i] = attribute.values[corners.index[i]];
    return true;
}

NANCAST_FN Vec3 smooth_normal(const MeshView& mesh, int face, const Hit& hit, Vec3 flat) {
    Vec3 corners[3];
    if (!corner_values(mesh.normals, face, corners)) return flat;
    NANCAST_UNROLL
    for (Vec3& corner : corners) corner = math::normalize(corner);
    const Vec3 mean = blend(corners[0], corners[1], corners[2], hit);
    // Good normals can cancel, as on the rim of a thin sheet.
    if (math::dot(mean, mean) == 0) return flat;
    const Vec3 normal = math::normalize(mean);
    return math::dot(normal, flat) < 0 ? -normal : normal;
}

NANCAST_FN Vec3 color_at(const MeshView& mesh, int face, const Hit& hit) {
    Vec3 corners[3];
    const bool has_base = mesh.face_colors != nullptr;
    if (!corner_values(mesh.colors, face, corners)) {
        return has_base ? mesh.face_colors[face] : Vec3{plain_grey, plain_grey, plain_grey};
    }
    const Vec3 color = (1 - hit.u - hit.v) * corners[0] + hit.u * corners[1] + hit.v * corners[2];
    return has_base ? color * mesh.face_colors[face] : color;
}

NANCAST_FN Vec2 uv_at(const MeshView& mesh, int face, const Hit& hit) {
    Vec2 c[3];
    if (!corner_values(mesh.uvs, face, c)) return {hit.u, hit.v};
    const Vec3 uv = blend({c[0].x, c[0].y, 0}, {c[1].x, c[1].y, 0}, {c[2].x, c[2].y, 0}, hit);
    return {uv.x, uv.y};
}

/// The position's own rounding along the normal, and the triangle test's, which grows with the
/// face.
NANCAST_FN float clearance_of(const Triangle& t, Vec3 normal) {
    const Vec3 far =
        vector::greater(vector::magnitudes(t.v0),
                        vector::greater(vector::magnitudes(t.v1), vector::magnitudes(t.v2)));
    const float size = scalar::greater(vector::largest_magnitude(t.v1 - t.v0),
                                       vector::largest_magnitude(t.v2 - t.v0));
    return 0x1p-22F * math::dot(far, vector::magnitudes(normal)) + 0x1p-19F * size;
}

}  // namespace surface

NANCAST_LIBRARY_FN Surface surface_at(const MeshView& mesh, const Ray& ray,
                                      const Intersection& found, PixelPosition pixel) {
    const Triangle triangle = mesh.triangle(found.triangle);
    Surface s;
    s.triangle = found.triangle;
    s.hit = found.hit;
    s.pixel = pixel;
    s.position = surface::blend(triangle.v0, triangle.v1, triangle.v2, s.hit);
    s.view = -exact::normalize(exact::rescale(ray.direction));
    const Vec3 outward = exact::face_normal(triangle, s.view);
    s.front_face = exact::dot(outward, ray.direction) <= 0;
    s.geometric_normal = s.front_face ? outward : -outward;
    s.normal = surface::smooth_normal(mesh, s.triangle, s.hit, s.geometric_normal);
    s.color = surface::color_at(mesh, s.triangle, s.hit);
#ifndef NANCAST_UNTEXTURED
    s.color = mesh_texture::applied(mesh.textures, s.triangle, s.hit, s.color);
#endif
    s.uv = surface::uv_at(mesh, s.triangle, s.hit);
    s.clearance = surface::clearance_of(triangle, outward);
    return s;
}

}  // namespace nancast
