#pragma once

#include "raycast/kernel/vector.h"

namespace nancast {

/// The points `origin + t * direction`, for t from `t_min` (at least 0) to `t_max`, both included.
struct Ray {
    Vec3 origin;
    Vec3 direction;
    float t_min = 0;
    float t_max = scalar::infinity();
};

struct Triangle {
    Vec3 v0, v1, v2;
    int id;  ///< Its number in the file, from 0.
};

/// The point hit is `(1 - u - v) * v0 + u * v1 + v * v2`.
struct Hit {
    float t, u, v;
};

constexpr int no_triangle = -1;

/// The outcome of a search along a ray. On a miss only `triangle` has a meaning.
struct Intersection {
    Hit hit;
    int triangle;
    U32 cost;  ///< Nodes visited plus triangles tested.

    NANCAST_FN bool found() const { return triangle != no_triangle; }
};

/// False for a ray with a non-finite part or no direction, which hits nothing.
NANCAST_FN bool is_traceable(const Ray& ray) {
    return vector::is_finite(ray.origin) && vector::is_finite(ray.direction) &&
           vector::largest_magnitude(ray.direction) > 0 && ray.t_min <= ray.t_max;
}

}  // namespace nancast
