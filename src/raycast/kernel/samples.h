// A pixel's samples: where each lies, its random numbers, and their mean.
#pragma once

#include "raycast/kernel/exact.h"
#include "raycast/kernel/frame.h"

// 0 compiles a kernel for one sample only, with no loop.
#ifndef NANCAST_SAMPLED
#define NANCAST_SAMPLED 1
#endif

namespace nancast {

/// Each input bit flips about half of the output's. Zero stays zero.
NANCAST_FN U32 scramble(U32 bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}

namespace pixel_samples {

/// From the pixel's centre, where sample 0 lies. This is Roberts's R2 sequence, whose first points
/// are spread evenly however many are taken.
NANCAST_FN Vec2 offset_of(U32 sample) {
    return {float(int(sample * 0xc13fa9a9U) >> 8) * 0x1p-24F,
            float(int(sample * 0x91e10da6U) >> 8) * 0x1p-24F};
}

/// In [0, 1).
NANCAST_FN float random_number(PixelPosition pixel, U32 sample, U32 index) {
    const U32 of_pixel = scramble(U32(pixel.x) + scramble(U32(pixel.y) + 0x68bc21ebU));
    const U32 of_sample = scramble(of_pixel + sample * 0x9e3779b9U);
    return float(scramble(of_sample ^ scramble(index + 0x02e5be93U)) >> 8) * 0x1p-24F;
}

/// What one sample gives, or a whole pixel.
struct Result {
    Pixel pixel;
    PixelHit hit;
};

class Mean {
public:
    NANCAST_FN explicit Mean(U32 count) : weight_(scalar::reciprocal_rn(float(count))) {}

    /// Samples must come in order. Each is weighted first, so that finite ones have a finite sum.
    NANCAST_FN void add(U32 sample, const Result& result) {
        if (sample == 0) sum_ = {{{-0.0F, -0.0F, -0.0F}, result.pixel.flags}, result.hit};
        sum_.pixel.color = exact::advance(sum_.pixel.color, weight_, result.pixel.color);
        sum_.pixel.flags |= result.pixel.flags & (flag::nan | flag::inf);
        if ((sum_.pixel.flags & flag::nan) != 0) sum_.pixel.flags &= ~flag::inf;
    }

    NANCAST_FN const Result& result() const { return sum_; }

private:
    float weight_;
    Result sum_{};
};

}  // namespace pixel_samples
}  // namespace nancast
