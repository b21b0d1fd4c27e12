// The colours of each `--show` view.
#pragma once

#include "raycast/kernel/lighting.h"
#include "raycast/kernel/occlusion.h"

namespace nancast {

/// The `cost` view is white from here up.
constexpr float hottest_cost = 96;

NANCAST_FN float unit_range(float a) {
    return a < 0 ? 0 : a > 1 ? 1 : a;
}

/// From black through red and yellow to white.
NANCAST_FN Vec3 heat_color(float heat) {
    return {unit_range(2.5F * heat), unit_range(2.2F * heat - 0.6F),
            unit_range(3.5F * heat - 2.5F)};
}

/// Pale, and never the magenta or cyan of a highlight.
NANCAST_FN Vec3 triangle_color(int triangle) {
    const U32 bits = scramble(U32(triangle) + 1);
    return Vec3{bits & 255, bits >> 8 & 255, bits >> 16 & 255} * (0.7F / 255) + 0.2F;
}

/// Near is white. `nearness` runs from 0 to 1 over the scene's depth.
NANCAST_FN Vec3 depth_color(float nearness) {
    const float grey = 0.12F + 0.88F * unit_range(nearness);
    return {grey, grey, grey};
}

NANCAST_LIBRARY_FN Vec3 miss_color(const FrameSettings& settings, Vec3 shaded, U32 cost) {
    if (settings.show == Show::cost) return heat_color(float(cost) / hottest_cost);
    return settings.show == Show::shaded ? shaded : Vec3{0, 0, 0};
}

NANCAST_LIBRARY_FN Vec3 view_color(const FrameSettings& settings, const Surface& s, Vec3 shaded,
                                   U32 cost) {
    switch (settings.show) {
        case Show::shaded:
            return shaded;
        case Show::normal:
            return s.normal * 0.5F + 0.5F;
        case Show::depth:
            return depth_color((settings.far_depth - s.hit.t) /
                               (settings.far_depth - settings.near_depth));
        case Show::triangle:
            return triangle_color(s.triangle);
        case Show::barycentric:
            return {1 - s.hit.u - s.hit.v, s.hit.u, s.hit.v};
        case Show::cost:
            return heat_color(float(cost) / hottest_cost);
        default: {
            // A dim model, over which the host paints problems, origins or errors.
            const float grey = 0.2F + 0.35F * math::dot(s.geometric_normal, s.view);
            return {grey, grey, grey};
        }
    }
}

}  // namespace nancast
