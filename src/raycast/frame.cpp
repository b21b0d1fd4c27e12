#include "raycast/frame.h"

namespace nancast {

U32 flags_of(const Counts& counts) {
    return (counts.hit > 0 ? flag::hit : 0) | (counts.nan > 0 ? flag::nan : 0) |
           (counts.inf > 0 ? flag::inf : 0) | (counts.hidden > 0 ? flag::hidden : 0) |
           (counts.uninitialised > 0 ? flag::uninitialised : 0);
}

Counts count_pixels(std::span<const Pixel> pixels) {
    Counts counts;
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

uint64_t count_differing(const Frame& a, const Frame& b) {
    const auto unwatched = [](Pixel pixel) {
        pixel.flags &= flag::nan | flag::inf;
        return pixel;
    };
    uint64_t count = 0;
    for (size_t i = 0; i < a.pixels.pixels.size(); ++i) {
        const Pixel first = unwatched(a.pixels.pixels[i]), second = unwatched(b.pixels.pixels[i]);
        count += !same_element(pixel_layout, &first, &second) ||
                 !same_element(hit_layout, &a.hits.pixels[i], &b.hits.pixels[i]);
    }
    return count;
}

}  // namespace nancast
