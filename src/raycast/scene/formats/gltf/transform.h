#pragma once

#include <array>

#include "raycast/kernel/vector.h"

namespace nancast {

/// An affine map.
struct Transform {
    std::array<Vec3d, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    Vec3d translation{0, 0, 0};

    /// Sixteen numbers, column by column.
    static Transform of_matrix(const double* m) {
        return {{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}},
                {m[12], m[13], m[14]}};
    }

    /// Scales, then rotates by the quaternion x y z w, then translates.
    static Transform of_parts(const double* translation, const double* rotation,
                              const double* scale) {
        const Vec3d q{rotation[0], rotation[1], rotation[2]};
        const double w = rotation[3];
        Transform result;
        for (size_t i = 0; i < 3; ++i) {
            Vec3d& axis = result.axes[i];
            // A quaternion that is not quite of unit length is taken as it is, as other readers do.
            axis += math::cross(q, math::cross(q, axis) + axis * w) * 2.0;
            axis *= scale[i];
        }
        result.translation = {translation[0], translation[1], translation[2]};
        return result;
    }

    bool operator==(const Transform&) const = default;
    Transform operator*(const Transform& inner) const {
        return {{direction(inner.axes[0]), direction(inner.axes[1]), direction(inner.axes[2])},
                point(inner.translation)};
    }

    bool mirrors() const { return math::dot(math::cross(axes[0], axes[1]), axes[2]) < 0; }
    Vec3d direction(Vec3d v) const { return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z; }
    Vec3d point(Vec3d p) const { return direction(p) + translation; }

    /// Keeps the length, so that a zero normal stays zero and a NaN stays NaN.
    Vec3d normal(Vec3d n) const {
        // The cofactors are the inverse transpose times the determinant, and always exist.
        const Vec3d turned = math::cross(axes[1], axes[2]) * n.x +
                             math::cross(axes[2], axes[0]) * n.y +
                             math::cross(axes[0], axes[1]) * n.z;
        const double length = math::length(turned);
        // A transform that flattens the mesh must not turn a sound normal into a zero one.
        if (length == 0 || !vector::is_finite(Vec3(n))) return n;
        return turned * ((mirrors() ? -1 : 1) * math::length(n) / length);
    }
};

}  // namespace nancast
