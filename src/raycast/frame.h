#pragma once

#include <cstdint>
#include <span>

#include "image/image.h"
#include "launch/counts.h"
#include "launch/layout.h"
#include "raycast/request/request.h"

namespace nancast {

constexpr Layout pixel_layout{sizeof(Pixel) / 4, 0b0111}, hit_layout{sizeof(PixelHit) / 4, 0b01};

/// The bits of `flag` that some pixel has.
U32 flags_of(const Counts& counts);

Counts count_pixels(std::span<const Pixel> pixels);

struct FrameSummary {
    DeviceKind device = DeviceKind::cpu;
    Variant variant;  ///< The one that ran: the cpu device never contracts.
    Counts counts;
    double milliseconds = 0;  ///< The kernels alone.
};

/// The images cover the job's region.
struct Frame : FrameSummary {
    Image<Pixel> pixels;
    Image<PixelHit> hits;
};

/// The pixels whose colour, hit or NaN and Inf flags are not the same in two frames of one size.
uint64_t count_differing(const Frame& a, const Frame& b);

}  // namespace nancast
