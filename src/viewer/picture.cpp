#include "viewer/picture.h"

#include "program/picture.h"

namespace nancast::viewer {

namespace {

Pixel pixel_of(std::span<const Number> channels) {
    const auto has = [&](auto kind) { return std::ranges::any_of(channels, kind); };
    const auto [r, g, b] = program::texel_color(channels);
    return {{r, g, b}, has(&Number::is_nan) ? flag::nan : has(&Number::is_inf) ? flag::inf : 0};
}

}  // namespace

uint64_t new_version() {
    static uint64_t last = 0;
    return ++last;
}

void Still::read_values() {
    colors = Image<Pixel>(size);
    if (values_at({0, 0}).size() == 4) alpha = Image<Pixel>(size);
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            const PixelValues values = values_at({x, y});
            Pixel& pixel = colors.at(x, y) = pixel_of(values);
            if (values.size() != 4) continue;
            const Pixel& own = alpha.at(x, y) = pixel_of(std::span(values).last(1));
            const U32 from_opaque = std::bit_cast<U32>(own.color.x) ^ std::bit_cast<U32>(1.0F);
            pixel.flags |= (from_opaque ^ from_opaque >> (32 - alpha_shift)) << alpha_shift;
        }
    }
}

void Picture::show(const Still& still) {
    layer.pixels.write(still.colors);
    channels_ = still.values_at({0, 0}).size();
    if (channels_ == 4) alpha_.pixels.write(still.alpha);
    layer.rows = alpha_.rows = still.size.height;
    version = new_version();
    label = still.label;
    is_linear_light = still.is_linear_light;
    values_at_ = still.values_at;
    counts = {};
    for (const Pixel& pixel : still.colors.pixels) {
        counts.nan += (pixel.flags & flag::nan) != 0 ? 1 : 0;
        counts.inf += (pixel.flags & flag::inf) != 0 ? 1 : 0;
    }
    spots = find_spots(flagged_pixels(still.colors.pixels, flag::nan | flag::inf), still.size);
}

void Picture::clear() {
    version = 0;
    values_at_ = nullptr;
}

}  // namespace nancast::viewer
