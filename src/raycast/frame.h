#pragma once

#include <cstdint>
#include <span>

#include "image/image.h"
#include "raycast/request/request.h"

namespace nancast {

struct PixelCounts {
    uint64_t hit = 0;
    uint64_t nan = 0;
    uint64_t inf = 0;
    uint64_t hidden = 0;
    uint64_t uninitialised = 0;

    /// The bits of `flag` that some pixel has.
    U32 flags() const;
    bool operator==(const PixelCounts&) const = default;
};

PixelCounts count_pixels(std::span<const Pixel> pixels);

struct FrameSummary {
    DeviceKind device = DeviceKind::cpu;
    Variant variant;  ///< The one that ran: the cpu device never contracts.
    PixelCounts counts;
    double milliseconds = 0;  ///< The kernels alone.
};

/// The images cover the job's region.
struct Frame : FrameSummary {
    Image<Pixel> pixels;
    Image<PixelHit> hits;
};

}  // namespace nancast
