// The only place where a kernel writes a pixel.
#pragma once

#include "raycast/kernel/frame.h"

namespace nancast {

/// What the watch passes note about a pixel: numbers of places in the code, from 1, then zeros.
struct alignas(16) WatchRecord {
    static constexpr int reached_count = 3, noted_count = 5;

    unsigned short reached[reached_count];  ///< Where the NaNs in its outputs were made.
    unsigned short noted[noted_count];      ///< Whatever else the pass looks for.
};

// A mark is a move to a register that nothing reads. The passes find it by name; ptxas drops it.

/// Comes before all else that is done for a pixel.
NANCAST_FN void mark_pixel([[maybe_unused]] const FrameData& data,
                           [[maybe_unused]] PixelPosition pixel) {
#ifdef __CUDA_ARCH__
    asm volatile("{ .reg .b64 nancast_record; mov.b64 nancast_record, %0; }" ::"l"(
        static_cast<WatchRecord*>(data.watch) + data.output_index(pixel)));
#endif
}

NANCAST_FN void mark_output([[maybe_unused]] float value) {
#ifdef __CUDA_ARCH__
    asm volatile("{ .reg .f32 nancast_output; mov.f32 nancast_output, %0; }" ::"f"(value));
#endif
}

/// Looks at bits, since an optimiser may assume that a comparison meets no NaN.
NANCAST_FN U32 flags_of_hit(Vec3 shaded, const Hit& hit) {
    const float values[] = {shaded.x, shaded.y, shaded.z, hit.t, hit.u, hit.v};
    U32 largest = 0;
    NANCAST_UNROLL
    for (const float value : values) {
        mark_output(value);
        const U32 size = scalar::bits_of(value) & 0x7fffffffU;
        largest = size > largest ? size : largest;
    }
    constexpr U32 inf_bits = 0x7f800000U;
    return flag::hit | (largest > inf_bits ? flag::nan : largest == inf_bits ? flag::inf : 0);
}

NANCAST_FN void write_hit(const FrameData& data, PixelPosition pixel, const Intersection& found,
                          Vec3 shaded, Vec3 shown) {
    const U32 index = data.output_index(pixel);
    data.pixels[index] = {shown, flags_of_hit(shaded, found.hit)};
    data.hits[index] = {found.hit.t, found.triangle};
}

NANCAST_FN void write_miss(const FrameData& data, PixelPosition pixel, Vec3 shown) {
    const U32 index = data.output_index(pixel);
    data.pixels[index] = {shown, 0};
    data.hits[index] = {scalar::infinity(), no_triangle};
}

}  // namespace nancast
