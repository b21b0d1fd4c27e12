// Plugs a user's functions into the plain kernel. All of this is parsed before the user's file,
// so that none of their macros or names can change it; only kernel/entry.h comes after.
#pragma once

#include "raycast/kernel/scene.h"

/// With params=constant, the launcher fills this.
#ifdef NANCAST_PARAMS_CONSTANT
extern "C" {
__constant__ nancast::FrameSettings nancast_settings;
}
#endif

namespace nancast::user {

using Shade = Vec3(const Surface&, const Scene&);
using ShadeRay = Vec3(const Ray&, const Scene&);
using Intersect = bool(const Ray&, const Triangle&, Hit&);

/// `::shade` names these only if the user declared nothing of that name, and along with theirs if
/// that is in an unnamed namespace.
namespace stand_ins {
struct Absent;
void shade(Absent*);
void shade_ray(Absent*);
void intersect(Absent*);
}  // namespace stand_ins

/// The host reads these from the PTX.
enum State : int { absent = 1, right = 2, wrong = 3 };

template <class Functions>
class Test {
public:
    static constexpr bool is_users = true;

    NANCAST_FN explicit Test(const Ray& ray) : ray_(ray) {}

    NANCAST_DEVICE_FN bool operator()(const LeafTriangle& stored, Hit& hit) const {
        const Triangle triangle = stored.triangle();
        return Functions::nancast_intersect(ray_, triangle, hit);
    }

private:
    Ray ray_;
};

template <class Functions, State = Functions::nancast_intersect_state>
struct Casting : ChosenBuiltIn {};

template <class Functions>
struct Casting<Functions, right> : BuiltInCode<Real, Test<Functions>, NANCAST_ALL_PAIRS> {};

/// `shade` wins over `shade_ray`, which may be only a helper of it.
template <class Functions, bool = Functions::nancast_shade_state == right,
          bool = Functions::nancast_shade_ray_state == right>
struct Code : Casting<Functions> {};

template <class Functions, bool has_shade_ray>
struct Code<Functions, true, has_shade_ray> : Casting<Functions> {
    static NANCAST_DEVICE_FN Vec3 shade(const FrameData& data, const FrameSettings& settings,
                                        const Ray&, const Surface& s, U32 sample) {
        const Scene scene(data, settings, s.pixel, sample);
#ifdef NANCAST_SHADOWED
        scene.note_surface(s, s.hit.t);
#endif
        return Functions::nancast_shade(s, scene);
    }
};

template <class Functions>
struct Code<Functions, false, true> : Casting<Functions> {
    static constexpr bool shades_rays = true;

    static NANCAST_DEVICE_FN Vec3 shade(const FrameData& data, const FrameSettings& settings,
                                        const Ray& ray, PixelPosition pixel, U32 sample) {
        const Scene scene(data, settings, pixel, sample);
        return Functions::nancast_shade_ray(ray, scene);
    }
};

#if defined(NANCAST_PARAMS_CONSTANT)
NANCAST_DEVICE_FN const FrameSettings& settings_in_force(const FrameSettings&) {
    return nancast_settings;
}
#elif defined(NANCAST_PARAMS_LITERAL)
NANCAST_DEVICE_FN FrameSettings settings_in_force(const FrameSettings&) {
    const U32 words[] = {NANCAST_PARAMS_LITERAL};
    FrameSettings literal;
    static_assert(sizeof words == sizeof literal);
    memcpy(&literal, words, sizeof literal);
    return literal;
}
#else
NANCAST_DEVICE_FN const FrameSettings& settings_in_force(const FrameSettings& argument) {
    return argument;
}
#endif

/// Stand in for what a Scene does, where the user's code is compiled alone.
__device__ bool opaque_occluded(const Ray&);
__device__ TracedSurface opaque_trace(const Ray&);
__device__ Vec3 opaque_lit(const Surface&);

}  // namespace nancast::user

/// All that kernel/entry.h uses, under names that no user's macro has.
namespace nancast_glue {

namespace nancast_stand_ins = nancast::user::stand_ins;
using nancast_data = nancast::FrameData;
using nancast_frame_settings = nancast::FrameSettings;
using nancast_shade_type = nancast::user::Shade;
using nancast_shade_ray_type = nancast::user::ShadeRay;
using nancast_intersect_type = nancast::user::Intersect;

template <class Function>
void nancast_takes(Function*);

/// No T can be deduced from a name that is overloaded.
template <class T, class Unused>
requires requires(T* function, nancast_stand_ins::Absent* absent) {
    function(absent);
}
void nancast_takes_stand_in(T*, Unused*);

NANCAST_FN constexpr nancast::user::State nancast_state(bool is_right, bool is_absent) {
    using namespace nancast::user;
    return is_right ? right : is_absent ? absent : wrong;
}

#ifndef NANCAST_USER_ONLY

template <class Functions>
using nancast_casting = nancast::user::Casting<Functions>;

template <class Functions>
NANCAST_DEVICE_FN void nancast_run(const nancast_data& data, const nancast_frame_settings& given) {
    using namespace nancast;
    PixelPosition pixel;
    const U32 thread = blockIdx.x * block_size + threadIdx.x;
    if (!pixel_of_thread(Order::NANCAST_ORDER, data.region, thread, pixel)) return;
    render_pixel<user::Code<Functions>>(data, user::settings_in_force(given), pixel);
}

#else

/// Never run: its inputs are only there to be unknown, and its outputs to be used.
template <class Functions>
NANCAST_DEVICE_FN void nancast_run(const nancast_data& data, const nancast_frame_settings& given) {
    using namespace nancast;
    const Surface& s = *reinterpret_cast<const Surface*>(data.occluded);
    const Ray& ray = *reinterpret_cast<const Ray*>(data.rays);
    const FrameSettings& settings = user::settings_in_force(given);
    const Scene scene(data, settings, s.pixel, settings.samples);
    if constexpr (Functions::nancast_shade_state == user::right) {
        data.pixels->color = Functions::nancast_shade(s, scene);
    } else if constexpr (Functions::nancast_shade_ray_state == user::right) {
        data.pixels->color = Functions::nancast_shade_ray(ray, scene);
    }
    if constexpr (Functions::nancast_intersect_state == user::right) {
        Hit hit;
        if (Functions::nancast_intersect(ray, data.tree.triangles->triangle(), hit)) {
            *reinterpret_cast<Hit*>(data.hits) = hit;
        }
    }
}

#endif

}  // namespace nancast_glue

#ifdef NANCAST_USER_ONLY
NANCAST_DEVICE_FN bool nancast::Scene::occluded(const Ray& ray) const {
    return user::opaque_occluded(ray);
}
NANCAST_DEVICE_FN nancast::TracedSurface nancast::Scene::trace(const Ray& ray) const {
    return user::opaque_trace(ray);
}
NANCAST_DEVICE_FN nancast::Vec3 nancast::Scene::lit(const Surface& s) const {
    return user::opaque_lit(s);
}
#endif
