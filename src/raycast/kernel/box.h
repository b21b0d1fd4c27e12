#pragma once

#include "raycast/kernel/vector.h"

namespace nancast {

/// An axis-aligned box of finite points.
struct Box {
    Vec3 min, max;

    /// Inside out, so that the first `grow` replaces it.
    static NANCAST_FN Box empty() {
        const float far = scalar::infinity();
        return {{far, far, far}, {-far, -far, -far}};
    }

    NANCAST_FN bool is_empty() const { return min.x > max.x; }

    NANCAST_FN void grow(const Box& other) {
        min = vector::lesser(min, other.min);
        max = vector::greater(max, other.max);
    }
    NANCAST_FN void grow(Vec3 point) { grow(Box{point, point}); }

    NANCAST_FN Vec3 center() const { return min * 0.5F + max * 0.5F; }
    NANCAST_FN Vec3 extent() const { return max - min; }

    NANCAST_FN float half_area() const {
        const Vec3 e = extent();
        return e.x * e.y + e.y * e.z + e.z * e.x;
    }
};

}  // namespace nancast
