#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernel/attribute.h"
#include "kernel/box.h"

namespace nancast {

/// Where something stands in a mesh file.
struct Place {
    enum class Unit { none, line, byte };
    Unit unit = Unit::none;
    uint64_t number = 0;  ///< Lines count from 1, bytes from 0.
};

/// Values at face corners.
template <class T>
struct Attribute {
    std::vector<T> values;         ///< Empty when the file has none.
    std::vector<Corners> corners;  ///< One for each face, or empty to share `Mesh::faces`.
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

    /// File coordinates are `origin + position`. Zero unless floats would lose the mesh's shape.
    Vec3d origin{0, 0, 0};

    /// What the user should hear about the reading, a sentence each.
    std::vector<std::string> warnings;
};

}  // namespace nancast
