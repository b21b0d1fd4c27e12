#include "viewer/picture.h"

#include "program/picture.h"

namespace nancast::viewer {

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
            const auto has = [&](auto kind) { return std::ranges::any_of(values, kind); };
            const U32 flags = has(&Number::is_nan)   ? flag::nan
                              : has(&Number::is_inf) ? flag::inf
                                                     : 0;
            const auto pixel_of = [&](std::span<const Number> channels) {
                const auto [r, g, b] = program::texel_color(channels);
                return Pixel{{r, g, b}, flags};
            };
            colors.at(x, y) = pixel_of(values);
            if (values.size() == 4) alpha.at(x, y) = pixel_of(std::span(values).last(1));
        }
    }
}

void Picture::show(const Still& still) {
    layer.pixels.write(still.colors);
    has_alpha_ = !still.alpha.pixels.empty();
    if (has_alpha_) alpha_.pixels.write(still.alpha);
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
