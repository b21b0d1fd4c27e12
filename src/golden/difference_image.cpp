#include <algorithm>

#include "golden/difference.h"

namespace nancast {
namespace {

/// Past this many, rings would hide what they point at.
constexpr size_t max_rings = 32;

/// In the order of `Change`; the report's legend has the same.
constexpr std::array<Rgb8, change_count> change_colors{{{0, 0, 0},
                                                        {255, 214, 10},
                                                        nan_color,
                                                        inf_color,
                                                        {60, 220, 90},
                                                        {255, 255, 255},
                                                        {70, 130, 255},
                                                        {255, 60, 50}}};

Rgb8 dimmed(Rgb8 color) {
    const auto grey = static_cast<uint8_t>((color.r + 2 * color.g + color.b) / 11);
    return {grey, grey, grey};
}

void draw_ring(Image<Rgb8>& image, int x, int y, Rgb8 color) {
    const int radius = std::max(5, std::max(image.size.width, image.size.height) / 80);
    const int inner = radius - std::max(1, radius / 6);
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
            const int square = dx * dx + dy * dy;
            const bool on_ring = square > inner * (inner + 1) && square <= radius * (radius + 1);
            if (on_ring && image.contains(x + dx, y + dy)) image.at(x + dx, y + dy) = color;
        }
    }
}

}  // namespace

Image<Rgb8> difference_image(const Difference& difference, const Image<Rgb8>& actual) {
    Image<Rgb8> image(actual.size);
    std::ranges::transform(actual.pixels, image.pixels.begin(), dimmed);
    const auto for_each_change = [&](const auto& draw) {
        for (int y = 0; y < image.size.height; ++y) {
            for (int x = 0; x < image.size.width; ++x) {
                const Change change = difference.changes.at(x, y);
                if (change != Change::none) draw(x, y, change);
            }
        }
    };
    const auto color_of = [](Change change) { return change_colors[static_cast<size_t>(change)]; };
    for_each_change([&](int x, int y, Change change) {
        const size_t count = difference.of(change).count;
        const bool allowed = change == Change::crossed_edge && count <= difference.edge_allowance;
        if (count <= max_rings && !allowed) draw_ring(image, x, y, color_of(change));
    });
    for_each_change([&](int x, int y, Change change) { image.at(x, y) = color_of(change); });
    return image;
}

}  // namespace nancast
