#include "diagnose/difference.h"

namespace nancast {

bool same_value(float a, float b) {
    return scalar::bits_of(a) == scalar::bits_of(b) || (scalar::is_nan(a) && scalar::is_nan(b));
}

bool pixel_differs(const Frame& a, const Frame& b, size_t index) {
    const Pixel &p = a.pixels.pixels[index], &q = b.pixels.pixels[index];
    const PixelHit &g = a.hits.pixels[index], &h = b.hits.pixels[index];
    return !same_value(p.color.x, q.color.x) || !same_value(p.color.y, q.color.y) ||
           !same_value(p.color.z, q.color.z) || !same_value(g.t, h.t) || g.triangle != h.triangle ||
           ((p.flags ^ q.flags) & (flag::nan | flag::inf)) != 0;
}

uint64_t count_differing(const Frame& a, const Frame& b) {
    uint64_t count = 0;
    for (size_t i = 0; i < a.pixels.pixels.size(); ++i) count += pixel_differs(a, b, i);
    return count;
}

}  // namespace nancast
