// After Moller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection" (1997).
#pragma once

#include "raycast/kernel/tree.h"

namespace nancast {

/// Not watertight: a ray along an edge can miss the triangles on both sides.
template <class Real>
class MollerTrumboreTest {
public:
    static constexpr bool is_users = false;

    NANCAST_FN explicit MollerTrumboreTest(const Ray& ray)
        : origin_(ray.origin), direction_(ray.direction) {}

    /// Whether the ray's line meets the triangle; the caller checks `hit.t`.
    NANCAST_FN bool operator()(const LeafTriangle& stored, Hit& hit) const {
        using Vector = Vector3<Real>;
        const Triangle triangle = stored.triangle();
        const Vector v0(triangle.v0);
        const Vector edge1 = math::sub(Vector(triangle.v1), v0);
        const Vector edge2 = math::sub(Vector(triangle.v2), v0);
        const Vector h = math::cross(direction_, edge2);
        // No epsilon, which would lose small triangles; the comparisons reject a NaN instead.
        const Real share = 1 / math::dot(edge1, h);
        const Vector s = math::sub(origin_, v0);
        const Vector q = math::cross(s, edge1);
        const Real u = share * math::dot(s, h);
        const Real v = share * math::dot(direction_, q);
        if (!(u >= 0 && v >= 0 && u + v <= 1)) return false;
        hit = {float(share * math::dot(edge2, q)), float(u), float(v)};
        return scalar::is_finite(hit.t);
    }

private:
    Vector3<Real> origin_, direction_;
};

}  // namespace nancast
