// The watertight test as a filtered predicate, for rays that need no distance.
#pragma once

#include "raycast/kernel/passes/warp.h"
#include "raycast/kernel/watertight.h"

namespace nancast {

class BlockerTest : WatertightTest<float> {
public:
    NANCAST_DEVICE explicit BlockerTest(const Ray& ray) : WatertightTest(ray) {}

    /// Whether the watertight test finds a hit from 0 to `t_max`. Its exact half runs only where
    /// the rough edges leave a doubt.
    NANCAST_DEVICE bool blocks(const LeafTriangle& triangle, float t_max) const {
        const LeafTriangle::Axis x = triangle.axes[x_], y = triangle.axes[y_],
                                 z = triangle.axes[z_];
        const Point a = project(x.v0, y.v0, z.v0);
        const Point b = project(x.v1, y.v1, z.v1);
        const Point c = project(x.v2, y.v2, z.v2);
        const float wa = rough_edge(b, c), wb = rough_edge(c, a), wc = rough_edge(a, b);
        if (signs_differ(wa, wb, wc)) return false;

        const float scale = shear_.z * warp::rough_reciprocal(wa + wb + wc), middle = 0.5F * t_max;
        const float outside = fabsf((wa * a.z + wb * b.z + wc * c.z) * scale - middle) - middle;
        // The edges lost at most 2^-23 of `size.x * size.y`. The floor allows for underflow, and
        // an overflow or an endless ray makes the bound Inf or NaN.
        constexpr float floor = 1e-30F;
        const Vec3 size = vector::magnitudes(a) + vector::magnitudes(b) + vector::magnitudes(c);
        const float error_bound =
            0x1p-19F * (fmaf(size.x * size.y, size.z, floor) * fabsf(scale) + middle);
        if (fabsf(outside) > error_bound && fminf(fminf(fabsf(wa), fabsf(wb)), fabsf(wc)) > floor)
            return outside < 0;

        Hit hit;
        return (*this)(triangle, hit) && hit.t >= 0 && hit.t <= t_max;
    }
};

}  // namespace nancast
