#pragma once

#include <array>

#include "raycast/scene/formats/gltf/json.h"

namespace nancast {

/// An affine map.
struct Transform {
    std::array<Vec3d, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    Vec3d translation{0, 0, 0};

    /// Sixteen numbers, column by column.
    static Transform of_matrix(const double* matrix);
    /// Scales, then rotates by the quaternion x y z w, then translates.
    static Transform of_parts(const double* translation, const double* rotation,
                              const double* scale);
    static Transform of_node(const GltfValue& node);

    bool operator==(const Transform&) const = default;
    Transform operator*(const Transform& inner) const;

    bool mirrors() const;
    Vec3d direction(Vec3d v) const;
    Vec3d point(Vec3d p) const;
    /// Keeps the length, so that a zero normal stays zero and a NaN stays NaN.
    Vec3d normal(Vec3d n) const;
};

}  // namespace nancast
