// Follows the user's file, so it uses no name that one of their macros might have.
#pragma once

#undef occluded
#undef trace

using namespace nancast_glue::nancast_stand_ins;

// It ends with the head of the function that calls the user's. NVRTC before 12.8 mishandles a body
// on the same line under -G.
#define NANCAST_BIND(nancast_name, nancast_bound)                                  \
    template <class nancast_type>                                                  \
    static constexpr auto nancast_bound##_found = nancast_glue::nancast_state(     \
        requires { nancast_glue::nancast_takes<nancast_type>(&::nancast_name); },  \
        requires(nancast_type * nancast_unused) {                                  \
            nancast_glue::nancast_takes_stand_in(&::nancast_name, nancast_unused); \
        });                                                                        \
    static constexpr auto nancast_bound##_state =                                  \
        nancast_bound##_found<nancast_glue::nancast_bound##_type>;                 \
    template <class... nancast_types>                                              \
    static NANCAST_DEVICE_FN auto nancast_bound(nancast_types&&... nancast_values)

// clang-format off
struct nancast_functions {
    NANCAST_BIND(shade, nancast_shade) {
        return ::shade(nancast_values...);
    }
    NANCAST_BIND(shade_ray, nancast_shade_ray) {
        return ::shade_ray(nancast_values...);
    }
    NANCAST_BIND(intersect, nancast_intersect) {
        return ::intersect(nancast_values...);
    }
};
// clang-format on

#ifndef NANCAST_USER_ONLY
NANCAST_DEVICE_FN bool nancast::nancast_scene::occluded(const nancast_ray& nancast_r) const {
    return occluded_with<nancast_glue::nancast_casting<nancast_functions>>(nancast_r);
}
NANCAST_DEVICE_FN auto nancast::nancast_scene::trace(const nancast_ray& nancast_r) const
    -> nancast_traced {
    return trace_with<nancast_glue::nancast_casting<nancast_functions>>(nancast_r);
}
#endif

extern "C" {

__device__ int nancast_shade_state = nancast_functions::nancast_shade_state;
__device__ int nancast_shade_ray_state = nancast_functions::nancast_shade_ray_state;
__device__ int nancast_intersect_state = nancast_functions::nancast_intersect_state;

__global__ void nancast_frame(nancast_glue::nancast_data nancast_given_data,
                              nancast_glue::nancast_frame_settings nancast_given_settings) {
    nancast_glue::nancast_run<nancast_functions>(nancast_given_data, nancast_given_settings);
}
}
