#include "raycast/frame.h"

namespace nancast {

U32 PixelCounts::flags() const {
    return (hit > 0 ? flag::hit : 0) | (nan > 0 ? flag::nan : 0) | (inf > 0 ? flag::inf : 0) |
           (hidden > 0 ? flag::hidden : 0) | (uninitialised > 0 ? flag::uninitialised : 0);
}

PixelCounts count_pixels(std::span<const Pixel> pixels) {
    PixelCounts counts;
    for (const Pixel& pixel : pixels) {
        counts.hit += pixel.flags & flag::hit;
        if ((pixel.flags & flag::trouble) == 0) continue;
        counts.nan += (pixel.flags & flag::nan) != 0;
        counts.inf += (pixel.flags & flag::inf) != 0;
        counts.hidden += (pixel.flags & flag::hidden) != 0;
        counts.uninitialised += (pixel.flags & flag::uninitialised) != 0;
    }
    return counts;
}

}  // namespace nancast
