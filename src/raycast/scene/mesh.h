#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/file.h"
#include "raycast/kernel/box.h"
#include "raycast/kernel/texture.h"
#include "raycast/scene/place.h"

namespace nancast {

/// Values at face corners.
template <class T>
struct Attribute {
    std::vector<T> values;         ///< Empty when the file has none.
    std::vector<Corners> corners;  ///< One for each face, or empty to share `Mesh::faces`.
    PlaceTable places{};           ///< Of `values`.
};

/// The arrays of a `mesh_texture::View`; all are empty if no face has a texture.
struct MeshTextures {
    std::vector<mesh_texture::Face> faces;
    std::vector<mesh_texture::Sampler> samplers;
    std::vector<U32> texels;
    std::vector<float> levels;
};

/// Triangles in the file's order, with every NaN, zero normal and degenerate face kept.
struct Mesh {
    std::string name;  ///< The path as the user gave it, for messages.
    std::vector<Vec3> positions;
    std::vector<Corners> faces;
    Attribute<Vec3> normals;
    Attribute<Vec3> colors;  ///< Linear.
    Attribute<Vec2> uvs;
    std::vector<Vec3> face_colors;  ///< Linear base colours: empty, or one for each face.
    MeshTextures textures;

    /// File coordinates are `origin + position`. Zero unless floats would lose the mesh's shape.
    Vec3d origin{0, 0, 0};

    /// What the user should hear about the reading, a sentence each.
    std::vector<std::string> warnings;

    PlaceTable position_places{};
    PlaceTable face_places{};
    PlaceTable face_color_places{};

    /// The mesh file, then the material, buffer and image files that it names, even the missing
    /// ones. Empty for a generated mesh.
    std::vector<Path> files{};

    /// STL's facet normals aren't kept. This many of them were zero, which is ordinary there.
    size_t zero_facet_normals = 0;

    /// A face's three indices into `attribute.values`; `no_index` where the face has none.
    template <class T>
    Corners corners_of(const Attribute<T>& attribute, size_t face) const {
        if (attribute.values.empty()) return {{no_index, no_index, no_index}};
        return attribute.corners.empty() ? faces[face] : attribute.corners[face];
    }

    /// The path of the file that holds `place`.
    std::string file_of(Place place) const;

    /// "line 31", "byte 648", or "byte 12 of part.bin" in another file; "" with no unit.
    std::string describe(Place place) const;
};

}  // namespace nancast
