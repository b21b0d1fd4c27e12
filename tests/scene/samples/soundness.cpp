#include "scene/samples/soundness.h"

#include <algorithm>

namespace nancast::test {
namespace {

bool is_within(Corners corners, size_t size) {
    return std::max({corners.index[0], corners.index[1], corners.index[2]}) < size;
}

bool has_places(const PlaceTable& places, size_t size) {
    return (size == 0 || places.at(size - 1).unit != Place::Unit::none) &&
           places.at(size).unit == Place::Unit::none;
}

template <class T>
bool is_sound(const Attribute<T>& attribute, const Mesh& mesh) {
    if (!attribute.corners.empty() && attribute.corners.size() != mesh.faces.size()) return false;
    for (size_t face = 0; face < mesh.faces.size(); ++face) {
        const Corners corners = mesh.corners_of(attribute, face);
        const bool absent = std::count(corners.index, corners.index + 3, no_index) == 3;
        if (!absent && !is_within(corners, attribute.values.size())) return false;
    }
    return mesh.faces.empty() || has_places(attribute.places, attribute.values.size());
}

}  // namespace

std::string unsoundness_of(const Mesh& mesh) {
    for (const Corners& face : mesh.faces) {
        if (!is_within(face, mesh.positions.size())) return "a face's index is out of range";
    }
    if (!has_places(mesh.face_places, mesh.faces.size())) return "the faces' places";
    if (!has_places(mesh.position_places, mesh.positions.size())) return "the positions' places";
    if (!is_sound(mesh.normals, mesh)) return "the normals";
    if (!is_sound(mesh.colors, mesh)) return "the colours";
    if (!is_sound(mesh.uvs, mesh)) return "the uvs";
    if (!mesh.face_colors.empty() && mesh.face_colors.size() != mesh.faces.size())
        return "the base colours";
    return "";
}

}  // namespace nancast::test
