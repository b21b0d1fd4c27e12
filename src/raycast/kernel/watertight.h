// After Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013). Each operation
// names its rounding: if the compiler contracted an edge's two products, the triangles on either
// side could disagree on its sign, and a ray would pass between them.
#pragma once

#include "raycast/kernel/tree.h"

namespace nancast {

template <class Real>
class WatertightTest {
public:
    static constexpr bool is_users = false;

    NANCAST_FN explicit WatertightTest(const Ray& ray) {
        using namespace scalar;
        const Vec3 d = ray.direction, o = ray.origin;
        const bool along_x = magnitude(d.x) >= greater(magnitude(d.y), magnitude(d.z));
        const bool along_y = !along_x && magnitude(d.y) >= magnitude(d.z);
        z_ = along_x ? 0 : along_y ? 1 : 2;
        x_ = along_x ? 1 : along_y ? 2 : 0;
        y_ = along_x ? 2 : along_y ? 0 : 1;
        origin_ = {o[x_], o[y_], o[z_]};
        const Real scale = reciprocal_rn(Real(d[z_]));
        shear_ = {mul_rn(Real(-d[x_]), scale), mul_rn(Real(-d[y_]), scale), scale};
    }

    /// Whether the ray's line meets the triangle; the caller checks `hit.t`.
    NANCAST_FN bool operator()(const LeafTriangle& triangle, Hit& hit) const {
        using namespace scalar;
        const LeafTriangle::Axis x = triangle.axes[x_], y = triangle.axes[y_],
                                 z = triangle.axes[z_];
        const Point a = project(x.v0, y.v0, z.v0);
        const Point b = project(x.v1, y.v1, z.v1);
        const Point c = project(x.v2, y.v2, z.v2);
        if (signs_differ(rough_edge(b, c), rough_edge(c, a), rough_edge(a, b))) return false;

        const Real wa = edge(b, c), wb = edge(c, a), wc = edge(a, b);
        const Real area = add_rn(add_rn(wa, wb), wc);
        if (signs_differ(wa, wb, wc)) return false;
        const Real share = reciprocal_rn(area);
        const Real u = mul_rn(wb, share), v = mul_rn(wc, share);
        const Real depth = fused(mul_rn(wa, share), a.z, fused(u, b.z, mul_rn(v, c.z)));
        hit = {float(mul_rn(depth, shear_.z)), float(u), float(v)};
        // A triangle with no area, as seen along the ray, has made t NaN.
        return is_finite(hit.t);
    }

protected:
    using Point = Vector3<Real>;

    /// Into the space in which the ray is the z axis.
    NANCAST_FN Point project(float x, float y, float z) const {
        using namespace scalar;
        const Real depth = sub_rn(Real(z), origin_.z);
        return {fused(shear_.x, depth, sub_rn(Real(x), origin_.x)),
                fused(shear_.y, depth, sub_rn(Real(y), origin_.y)), depth};
    }

    /// Has the right sign, or is zero.
    static NANCAST_FN Real rough_edge(Point p, Point q) {
        return scalar::sub_rn(scalar::mul_rn(p.x, q.y), scalar::mul_rn(p.y, q.x));
    }

    /// Adds back what the products lost, which keeps a sliver's hit inside the sliver's box.
    static NANCAST_FN Real edge(Point p, Point q) {
        using namespace scalar;
        const Real lost =
            sub_rn(fused(p.x, q.y, -mul_rn(p.x, q.y)), fused(p.y, q.x, -mul_rn(p.y, q.x)));
        return add_rn(rough_edge(p, q), lost);
    }

    static NANCAST_FN bool signs_differ(Real a, Real b, Real c) {
        using namespace scalar;
        const bool negative = lesser(lesser(a, b), c) < 0;
        const bool positive = greater(greater(a, b), c) > 0;
        return negative & positive;
    }

    int x_, y_, z_;
    Point origin_;
    Point shear_;
};

}  // namespace nancast
