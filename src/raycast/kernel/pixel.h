// One pixel from start to end, in one thread.
#pragma once

#include "raycast/kernel/camera_ray.h"
#include "raycast/kernel/moller_trumbore.h"
#include "raycast/kernel/output.h"
#include "raycast/kernel/traversal.h"
#include "raycast/kernel/views.h"
#include "raycast/kernel/watertight.h"

namespace nancast {

/// Why a ray was cast; or, for the last two, what was wrong with the one just cast.
enum class CastPurpose { trace, occluded, camera, self_intersection, hole };

/// A replay lists a ray by these marks, and one more for its triangle.
NANCAST_FN void mark_ray(CastPurpose purpose, const Ray& ray) {
    const Vec3 from = ray.origin, along = ray.direction;
    const float values[] = {from.x,  from.y,  from.z,    along.x,
                            along.y, along.z, ray.t_min, ray.t_max};
    mark_handover(int(purpose));
    NANCAST_UNROLL
    for (const float value : values) mark_handover(value);
}

NANCAST_FN void raise_alarm(CastPurpose fault, const Ray& ray, int triangle) {
    mark_alarm();
    mark_ray(fault, ray);
    mark_handover(triangle);
}

template <class Code, CastPurpose purpose>
NANCAST_FN Intersection marked_cast(const TreeView& tree, const Ray& ray) {
    constexpr Goal goal = purpose == CastPurpose::occluded ? Goal::any : Goal::nearest;
    mark_ray(purpose, ray);
    const Intersection found = cast<Code, goal>(tree, ray);
    mark_handover(found.triangle);
    return found;
}

template <class Code>
NANCAST_FN U32 count_occluded(const FrameData& data, const FrameSettings& settings,
                              const Ray& primary, PixelHit hit, PixelPosition pixel, U32 sample) {
    if (settings.ao_rays == 0) return 0;
    const OcclusionSource source =
        occlusion_source(data.mesh, settings, primary, hit, pixel, sample);
    U32 blocked = 0;
    NANCAST_NO_UNROLL
    for (U32 i = 0; i < settings.ao_rays; ++i) {
        blocked +=
            cast<Code, Goal::any>(data.tree, occlusion_ray(source, i, settings.diagonal)).found();
    }
    return blocked;
}

/// What a kernel is made of. A user's kernel has a struct with the same members, whose `Test` calls
/// their `intersect` and whose `shade` calls theirs. If it `shades_rays`, that takes a pixel in
/// place of a surface.
template <class RealType, class TriangleTest, bool every_pair>
struct BuiltInCode {
    using Number = RealType;
    using Test = TriangleTest;
    static constexpr bool all_pairs = every_pair;
    static constexpr bool shades_rays = false;

    static NANCAST_FN Vec3 shade(const FrameData& data, const FrameSettings& settings,
                                 const Ray& primary, const Surface& s, U32 sample) {
        const U32 occluded = count_occluded<BuiltInCode>(data, settings, primary,
                                                         {s.hit.t, s.triangle}, s.pixel, sample);
        const bool sees_light =
            faces_light(s, settings) &&
            !cast<BuiltInCode, Goal::any>(data.tree, s.ray_toward(settings.light)).found();
        return lit_color<Number>(s, settings, sees_light, occluded);
    }
};

/// Raises an alarm if the watertight test hits a face well before what the user's test `found`.
NANCAST_FN void check_for_hole(const TreeView& tree, const Ray& ray, const Intersection& found) {
    const Intersection right =
        cast<BuiltInCode<float, WatertightTest<float>, false>, Goal::nearest>(tree, ray);
    if (right.found() && right.triangle != found.triangle &&
        (!found.found() || found.hit.t > 1.0001F * right.hit.t))
        raise_alarm(CastPurpose::hole, ray, right.triangle);
}

/// Shades in every view, since a pixel is NaN or not whatever is shown.
template <class Code>
NANCAST_FN pixel_samples::Result render_sample(const FrameData& data, const FrameSettings& settings,
                                               PixelPosition pixel, U32 sample) {
    const Ray ray = primary_ray(data, settings, pixel, sample);
#if NANCAST_SAMPLED
    // These marks tell a replay where each sample starts.
    const Intersection found = marked_cast<Code, CastPurpose::camera>(data.tree, ray);
#else
    const Intersection found = cast<Code, Goal::nearest>(data.tree, ray);
#endif
#ifdef NANCAST_SHADOWED
    if constexpr (Code::Test::is_users) check_for_hole(data.tree, ray, found);
#endif
    Vec3 shaded = background_color();
    if constexpr (Code::shades_rays) shaded = Code::shade(data, settings, ray, pixel, sample);
    if (!found.found()) {
        return result_of_miss(miss_color(settings, shaded, found.cost),
                              Code::shades_rays ? flags_of_outputs(shaded, {}) : 0);
    }
    const Surface surface = surface_at(data.mesh, ray, found, pixel);
    if constexpr (!Code::shades_rays) shaded = Code::shade(data, settings, ray, surface, sample);
    return result_of_hit(found, shaded, view_color(settings, surface, shaded, found.cost));
}

template <class Code>
NANCAST_FN void render_pixel(const FrameData& data, const FrameSettings& settings,
                             PixelPosition pixel) {
    mark_pixel(data.output_index(pixel));
#if NANCAST_SAMPLED
    pixel_samples::Mean mean(settings.samples);
    NANCAST_NO_UNROLL
    for (U32 sample = 0; sample < settings.samples; ++sample)
        mean.add(sample, render_sample<Code>(data, settings, pixel, sample));
    write_result(data, pixel, mean.result());
#else
    write_result(data, pixel, render_sample<Code>(data, settings, pixel, 0));
#endif
}

}  // namespace nancast
