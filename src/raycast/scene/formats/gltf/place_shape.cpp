#include <algorithm>

#include "raycast/scene/formats/gltf/shape.h"

namespace nancast {
namespace {

/// A mirroring transform reverses the winding, so two corners are swapped to restore it.
void append_placed_corners(std::vector<Corners>& list, const std::vector<Corners>& added,
                           size_t first_face, size_t first_value, bool mirrors) {
    if (added.empty()) return;
    list.resize(first_face, no_corners);
    for (Corners corners : added) {
        if (mirrors) std::swap(corners.index[1], corners.index[2]);
        list.push_back(corners.index[0] == no_index ? corners : shifted(corners, first_value));
    }
}

template <class T>
void append_placed_attribute(Attribute<T>& attribute, const Attribute<T>& added, size_t first_face,
                             bool mirrors) {
    append_placed_corners(attribute.corners, added.corners, first_face, attribute.values.size(),
                          mirrors);
    attribute.values.insert(attribute.values.end(), added.values.begin(), added.values.end());
    attribute.places.append(added.places);
}

}  // namespace

void place_gltf_shape(const GltfShape& shape, const Transform& transform, MeshDraft& draft) {
    Mesh& mesh = draft.mesh;
    const Mesh& added = shape.mesh;
    const size_t first_face = mesh.faces.size();
    const size_t first_position = draft.precise_positions.size();
    const size_t first_normal = mesh.normals.values.size();
    draft.check_limits(first_face + added.faces.size(),
                       std::max({first_position + shape.positions.size(),
                                 first_normal + added.normals.values.size(),
                                 mesh.colors.values.size() + added.colors.values.size(),
                                 mesh.uvs.values.size() + added.uvs.values.size()}),
                       {});

    const bool mirrors = transform.mirrors();
    append_placed_corners(mesh.faces, added.faces, first_face, first_position, mirrors);
    append_placed_attribute(mesh.normals, added.normals, first_face, mirrors);
    append_placed_attribute(mesh.colors, added.colors, first_face, mirrors);
    append_placed_attribute(mesh.uvs, added.uvs, first_face, mirrors);
    mesh.face_places.append(added.face_places);
    mesh.position_places.append(added.position_places);
    if (!added.face_colors.empty()) {
        pad_face_colors(mesh, first_face);
        mesh.face_colors.insert(mesh.face_colors.end(), added.face_colors.begin(),
                                added.face_colors.end());
        mesh.face_color_places.append(added.face_color_places);
    }

    // The identity is not applied, since multiplying by it would turn Inf into NaN, and -0 into 0.
    const bool moves = transform != Transform{};
    for (const Vec3d position : shape.positions) {
        draft.precise_positions.push_back(moves ? transform.point(position) : position);
    }
    if (transform.axes == Transform{}.axes) return;
    for (Vec3& normal : std::span(mesh.normals.values).subspan(first_normal)) {
        normal = Vec3(transform.normal(Vec3d(normal)));
    }
}

}  // namespace nancast
