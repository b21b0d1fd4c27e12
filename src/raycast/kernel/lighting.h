// The built-in look. It keeps to + - * / and sqrt, and lets every NaN of its input through.
#pragma once

#include "raycast/kernel/surface.h"

namespace nancast {

NANCAST_FN Vec3 background_color() {
    return {0.012F, 0.014F, 0.02F};
}

NANCAST_LIBRARY_FN bool faces_light(const Surface& s, const FrameSettings& settings) {
    return exact::dot(s.geometric_normal, settings.light) > 0;
}

/// `occluded` is the count of ao rays that were blocked.
template <class Real>
NANCAST_LIBRARY_FN Vec3 lit_color(const Surface& s, const FrameSettings& settings, bool sees_light,
                                  U32 occluded) {
    using Vector = Vector3<Real>;
    using scalar::positive_part;
    const Vector normal(s.normal), view(s.view), light(settings.light);
    const float openness = occluded == 0 ? 1 : 1 - float(occluded) / float(settings.ao_rays);

    const Real height = Real(0.5) + Real(0.5) * math::dot(normal, Vector(settings.sky));
    const Vector dome = Vector{0.20, 0.18, 0.17} * (1 - height) + Vector{0.27, 0.31, 0.38} * height;
    // A lamp at the eye gives shape to rooms, which the key light never reaches.
    const Real lamp = Real(0.3) * positive_part(math::dot(normal, view));
    const Vector ambient = (dome + lamp) * (Real(0.1) + Real(0.9) * Real(openness));

    const Real facing = positive_part(math::dot(normal, light));
    const Vector key = Vector{0.85, 0.76, 0.62} * (sees_light ? facing : Real(0));
    const Vector mirrored = 2 * math::dot(normal, view) * normal - view;
    Real gloss = positive_part(math::dot(mirrored, light));
    // The floor keeps the 32nd power clear of the denormals that `ftz` would flush.
    gloss = gloss < Real(0.25) ? Real(0) : gloss;
    NANCAST_UNROLL
    for (int i = 0; i < 5; ++i) gloss *= gloss;

    return Vec3(Vector(s.color) * (ambient + key) + key * (Real(0.2) * gloss));
}

}  // namespace nancast
