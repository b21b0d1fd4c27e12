#include "raydebug/thumbnail.h"

#include <algorithm>

#include "raydebug/measure.h"

namespace nancast {
namespace {

/// Whole multiples up, so that pixels stay square and sharp.
Size thumbnail_size(Size size) {
    constexpr int most = 640, least = 48;
    const int longest = std::max(size.width, size.height);
    const double scale = longest > most ? double(most) / longest : double(int(most / longest));
    return {std::max(least, int(size.width * scale)), std::max(least, int(size.height * scale))};
}

/// The pixels of a row or column of `from` that fall in pixel `index` of `to`: at least one.
std::pair<int, int> covered(int index, int from, int to) {
    const auto edge = [&](int i) { return static_cast<int>(int64_t{i} * from / to); };
    return {edge(index), std::max(edge(index) + 1, edge(index + 1))};
}

std::optional<Rgb8> mark_of(const Frame& frame, const Frame& reference, const Look& look, int x,
                            int y) {
    if (!look.highlight) return std::nullopt;
    const Pixel& pixel = frame.pixels.at(x, y);
    if ((pixel.flags & (flag::nan | flag::inf)) != 0) return display_color(pixel, look);
    const Geometry verdict = judge_hit(reference.hits.at(x, y), frame.hits.at(x, y));
    if (verdict == Geometry::right) return std::nullopt;
    return verdict == Geometry::hole ? hole_color : wrong_triangle_color;
}

Rgb8 block_color(const Frame& frame, const Frame& reference, const Look& look,
                 std::pair<int, int> columns, std::pair<int, int> rows) {
    uint64_t red = 0, green = 0, blue = 0, count = 0;
    for (int y = rows.first; y < rows.second; ++y) {
        for (int x = columns.first; x < columns.second; ++x, ++count) {
            if (const auto mark = mark_of(frame, reference, look, x, y)) return *mark;
            const Rgb8 color = display_color(frame.pixels.at(x, y), look);
            red += color.r;
            green += color.g;
            blue += color.b;
        }
    }
    return {uint8_t(red / count), uint8_t(green / count), uint8_t(blue / count)};
}

}  // namespace

Image<Rgb8> thumbnail(const Frame& frame, const Frame& reference, const Look& look) {
    const Size from = frame.pixels.size;
    Image<Rgb8> image(thumbnail_size(from));
    for (int y = 0; y < image.size.height; ++y) {
        const auto rows = covered(y, from.height, image.size.height);
        for (int x = 0; x < image.size.width; ++x) {
            const auto columns = covered(x, from.width, image.size.width);
            image.at(x, y) = block_color(frame, reference, look, columns, rows);
        }
    }
    return image;
}

}  // namespace nancast
