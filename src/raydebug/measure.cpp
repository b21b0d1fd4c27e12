#include "raydebug/measure.h"

#include <algorithm>
#include <cmath>

#include "base/median.h"
#include "diagnose/compare.h"

namespace nancast {
namespace {

constexpr float neighbour_share = 0.1F;

using nancast::are_close;

bool are_close(Vec3 a, Vec3 b, float share, float negligible) {
    return are_close(a.x, b.x, share, negligible) && are_close(a.y, b.y, share, negligible) &&
           are_close(a.z, b.z, share, negligible);
}

bool is_finite_pixel(const Pixel& pixel) {
    return (pixel.flags & (flag::nan | flag::inf)) == 0 && vector::is_finite(pixel.color);
}

float typical_brightness(const Frame& frame) {
    std::vector<float> sizes;
    for (const Pixel& pixel : frame.pixels.pixels) {
        if ((pixel.flags & flag::hit) != 0 && is_finite_pixel(pixel)) {
            sizes.push_back(vector::largest_magnitude(pixel.color));
        }
    }
    return sizes.empty() ? 0 : median(std::move(sizes));
}

/// Rounding can move an edge across a pixel, which then takes the colour of the other side.
bool crossed_an_edge(const Image<Pixel>& baseline, int x, int y, Vec3 color) {
    if (are_close(baseline.at(x, y).color, color, neighbour_share, 0)) return false;
    for (int row = y - 1; row <= y + 1; ++row) {
        for (int column = x - 1; column <= x + 1; ++column) {
            if (baseline.contains(column, row) &&
                are_close(baseline.at(column, row).color, color, neighbour_share, 0)) {
                return true;
            }
        }
    }
    return false;
}

template <class T>
Image<T> cropped_image(const Image<T>& image, const Region& part) {
    Image<T> piece(Size{part.width, part.height});
    for (int y = 0; y < part.height; ++y) {
        std::copy_n(&image.at(part.x, part.y + y), part.width, &piece.at(0, y));
    }
    return piece;
}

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

Changes measure_changes(const Frame& baseline, const Frame& frame, bool has_neighbours) {
    const float negligible = negligible_share * typical_brightness(baseline);
    const auto has_nan = [](const Pixel& p) { return (p.flags & (flag::nan | flag::hidden)) != 0; };
    Changes changes{count_differing(baseline, frame)};
    for (int y = 0; y < frame.pixels.size.height; ++y) {
        for (int x = 0; x < frame.pixels.size.width; ++x) {
            const Pixel &before = baseline.pixels.at(x, y), &after = frame.pixels.at(x, y);
            changes.nan_moved += has_nan(before) != has_nan(after);
            if (!is_finite_pixel(before) || !is_finite_pixel(after)) continue;
            const PixelHit was = baseline.hits.at(x, y), is = frame.hits.at(x, y);
            const bool hit_moved = was.triangle == is.triangle && is.triangle != no_triangle &&
                                   !are_close(was.t, is.t, rounding_share);
            const bool color_moved =
                !are_close(before.color, after.color, rounding_share, negligible) &&
                !(has_neighbours && crossed_an_edge(baseline.pixels, x, y, after.color));
            changes.value_moved += hit_moved || color_moved;
        }
    }
    return changes;
}

Geometry judge_hit(PixelHit reference, PixelHit hit) {
    // A NaN distance is counted as a NaN, and not a second time here.
    if (hit.triangle == reference.triangle || scalar::is_nan(hit.t)) return Geometry::right;
    if (hit.triangle == no_triangle) return Geometry::hole;
    // On an edge, or where faces overlap, either face is right.
    const bool is_tie = scalar::is_finite(reference.t) && scalar::is_finite(hit.t) &&
                        are_close(reference.t, hit.t, 1e-4F);
    return is_tie ? Geometry::right : Geometry::wrong_triangle;
}

GeometryErrors measure_geometry(const Frame& reference, const Frame& frame) {
    GeometryErrors errors;
    for (size_t i = 0; i < frame.hits.pixels.size(); ++i) {
        const Geometry verdict = judge_hit(reference.hits.pixels[i], frame.hits.pixels[i]);
        errors.holes += verdict == Geometry::hole;
        errors.wrong_triangles += verdict == Geometry::wrong_triangle;
    }
    return errors;
}

Frame cropped(const Frame& frame, const Region& part) {
    Frame piece{frame, cropped_image(frame.pixels, part), cropped_image(frame.hits, part)};
    piece.counts = count_pixels(piece.pixels.pixels);
    return piece;
}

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
