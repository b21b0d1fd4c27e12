// One pixel from start to end, in one thread.
#pragma once

#include "raycast/kernel/camera_ray.h"
#include "raycast/kernel/moller_trumbore.h"
#include "raycast/kernel/output.h"
#include "raycast/kernel/traversal.h"
#include "raycast/kernel/views.h"
#include "raycast/kernel/watertight.h"

namespace nancast {

template <class Code>
NANCAST_FN U32 count_occluded(const FrameData& data, const FrameSettings& settings,
                              const Ray& primary, PixelHit hit, PixelPosition pixel) {
    if (settings.ao_rays == 0) return 0;
    const OcclusionSource source = occlusion_source(data.mesh, settings, primary, hit, pixel);
    U32 blocked = 0;
    NANCAST_NO_UNROLL
    for (U32 i = 0; i < settings.ao_rays; ++i) {
        blocked +=
            cast<Code, Goal::any>(data.tree, occlusion_ray(source, i, settings.diagonal)).found();
    }
    return blocked;
}

/// What a kernel is made of. A user's kernel has a struct with the same members, whose `Test` calls
/// their `intersect` and whose `shade` calls theirs.
template <class RealType, class TriangleTest, bool every_pair>
struct BuiltInCode {
    using Number = RealType;
    using Test = TriangleTest;
    static constexpr bool all_pairs = every_pair;

    static NANCAST_FN Vec3 shade(const FrameData& data, const FrameSettings& settings,
                                 const Ray& primary, const Surface& s) {
        const U32 occluded =
            count_occluded<BuiltInCode>(data, settings, primary, {s.hit.t, s.triangle}, s.pixel);
        const bool sees_light =
            faces_light(s, settings) &&
            !cast<BuiltInCode, Goal::any>(data.tree, s.ray_toward(settings.light)).found();
        return lit_color<Number>(s, settings, sees_light, occluded);
    }
};

/// Shades in every view, since a pixel is NaN or not whatever is shown.
template <class Code>
NANCAST_FN void render_pixel(const FrameData& data, const FrameSettings& settings,
                             PixelPosition pixel) {
    mark_pixel(data.output_index(pixel));
    const Ray ray = primary_ray(data, settings, pixel);
    const Intersection found = cast<Code, Goal::nearest>(data.tree, ray);
    if (!found.found()) {
        write_miss(data, pixel, miss_color(settings, found.cost));
        return;
    }
    const Surface surface = surface_at(data.mesh, ray, found, pixel);
    const Vec3 shaded = Code::shade(data, settings, ray, surface);
    write_hit(data, pixel, found, shaded, view_color(settings, surface, shaded, found.cost));
}

}  // namespace nancast
