// The only place where a kernel writes a pixel.
#pragma once

#include "raycast/kernel/samples.h"

namespace nancast {

// A mark is a move to a register that nothing reads. The debugger finds it by the name that the
// ray caster's subject gives; ptxas drops it.

/// Comes before all else that is done for a pixel.
NANCAST_FN void mark_pixel([[maybe_unused]] U32 index) {
#ifdef __CUDA_ARCH__
    asm volatile("{ .reg .b32 nancast_pixel; mov.b32 nancast_pixel, %0; }" ::"r"(index));
#endif
}

NANCAST_FN void mark_output([[maybe_unused]] float value) {
#ifdef __CUDA_ARCH__
    asm volatile("{ .reg .f32 nancast_output; mov.f32 nancast_output, %0; }" ::"f"(value));
#endif
}

NANCAST_FN void mark_handover([[maybe_unused]] float value) {
#ifdef __CUDA_ARCH__
    asm volatile("{ .reg .f32 nancast_handover; mov.f32 nancast_handover, %0; }" ::"f"(value));
#endif
}

NANCAST_FN void mark_handover([[maybe_unused]] int value) {
#ifdef __CUDA_ARCH__
    asm volatile("{ .reg .s32 nancast_handover; mov.s32 nancast_handover, %0; }" ::"r"(value));
#endif
}

NANCAST_FN void mark_alarm() {
#ifdef __CUDA_ARCH__
    asm volatile("{ .reg .b32 nancast_alarm; mov.b32 nancast_alarm, 1; }");
#endif
}

/// Looks at bits, since an optimiser may assume that a comparison meets no NaN.
NANCAST_FN U32 flags_of_outputs(Vec3 shaded, const Hit& hit) {
    const float values[] = {shaded.x, shaded.y, shaded.z, hit.t, hit.u, hit.v};
    U32 largest = 0;
#ifdef NANCAST_SHADOWED
    // The precision of a hit matters only where it moves the colour.
    mark_output(shaded.x), mark_output(shaded.y), mark_output(shaded.z);
#endif
    NANCAST_UNROLL
    for (const float value : values) {
#ifndef NANCAST_SHADOWED
        mark_output(value);
#endif
        const U32 size = scalar::bits_of(value) & 0x7fffffffU;
        largest = size > largest ? size : largest;
    }
    constexpr U32 inf_bits = 0x7f800000U;
    return largest > inf_bits ? flag::nan : largest == inf_bits ? flag::inf : 0;
}

NANCAST_FN pixel_samples::Result result_of_hit(const Intersection& found, Vec3 shaded, Vec3 shown) {
    return {{shown, flag::hit | flags_of_outputs(shaded, found.hit)},
            {found.hit.t, found.triangle}};
}

NANCAST_FN pixel_samples::Result result_of_miss(Vec3 shown, U32 flags = 0) {
    return {{shown, flags}, {scalar::infinity(), no_triangle}};
}

NANCAST_FN void write_result(const FrameData& data, PixelPosition pixel,
                             const pixel_samples::Result& result) {
    const U32 index = data.output_index(pixel);
    data.pixels[index] = result.pixel;
    data.hits[index] = result.hit;
}

}  // namespace nancast
