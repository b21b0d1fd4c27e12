#include "golden/difference.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace nancast {
namespace {

/// Neighbours whose colours lie this far apart count toward a percentage allowance.
constexpr int edge_contrast = 16;

constexpr std::array<PixelPosition, 8> neighbour_steps{
    {{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}};

int color_distance(Rgb8 a, Rgb8 b) {
    return std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b)});
}

/// The second difference: near 0 on a gradient, however steep, and the step's height at a step.
int color_bend(Rgb8 before, Rgb8 middle, Rgb8 after) {
    return std::max({std::abs(before.r + after.r - 2 * middle.r),
                     std::abs(before.g + after.g - 2 * middle.g),
                     std::abs(before.b + after.b - 2 * middle.b)});
}

/// Whether `picture` has an edge beside (x, y) whose far side looks like that pixel of `other`.
bool borders_on(const Snapshot& picture, const Snapshot& other, int x, int y) {
    const PixelKind kind = other.kinds.at(x, y);
    const Rgb8 own = picture.colors.at(x, y), color = other.colors.at(x, y);
    const int jump = color_distance(own, color);
    return std::ranges::any_of(neighbour_steps, [&](PixelPosition step) {
        if (!picture.kinds.contains(x + step.x, y + step.y)) return false;
        if (picture.kinds.at(x + step.x, y + step.y) != kind) return false;
        if (picture.kinds.at(x, y) != kind) return true;
        const Rgb8 ahead = picture.colors.at(x + step.x, y + step.y);
        const bool has_behind = picture.colors.contains(x - step.x, y - step.y);
        const Rgb8 behind = has_behind ? picture.colors.at(x - step.x, y - step.y) : own;
        return 2 * color_distance(ahead, color) <= jump &&
               2 * color_bend(behind, own, ahead) >= jump;
    });
}

Change change_at(const Snapshot& golden, const Snapshot& actual, int x, int y) {
    const PixelKind was = golden.kinds.at(x, y), now = actual.kinds.at(x, y);
    // Only a silhouette excuses a change of kind: the edge of a patch of NaN does not.
    const bool excusable = was == now || was == PixelKind::miss || now == PixelKind::miss;
    if (excusable && borders_on(golden, actual, x, y) && borders_on(actual, golden, x, y)) {
        return Change::crossed_edge;
    }
    if (was == now) return Change::color;
    if (now == PixelKind::nan) return Change::new_nan;
    if (now == PixelKind::inf) return Change::new_inf;
    if (now == PixelKind::miss) return Change::hole;
    return was == PixelKind::miss ? Change::new_hit : Change::healed;
}

size_t count_edge_pixels(const Snapshot& picture) {
    size_t count = 0;
    for (int y = 0; y < picture.kinds.size.height; ++y) {
        for (int x = 0; x < picture.kinds.size.width; ++x) {
            const auto differs = [&](int other_x, int other_y) {
                return picture.kinds.contains(other_x, other_y) &&
                       (picture.kinds.at(other_x, other_y) != picture.kinds.at(x, y) ||
                        color_distance(picture.colors.at(other_x, other_y),
                                       picture.colors.at(x, y)) >= edge_contrast);
            };
            count += differs(x + 1, y) || differs(x, y + 1) ? 1 : 0;
        }
    }
    return count;
}

size_t allowed_crossings(const Snapshot& golden, Allowance allowance) {
    if (!allowance.percent) return static_cast<size_t>(allowance.amount);
    // One row is a list of rays, whose neighbours are strangers.
    if (golden.kinds.size.height == 1) return 0;
    const auto edges = static_cast<double>(count_edge_pixels(golden));
    return static_cast<size_t>(std::ceil(edges * allowance.amount / 100));
}

/// NaN unless all of `text` is a number.
double number_in(std::string_view text) {
    double number = NAN;
    const char* end = text.data() + text.size();
    return std::from_chars(text.data(), end, number).ptr == end ? number : NAN;
}

}  // namespace

int parse_levels(std::string_view text) {
    const double levels = number_in(text);
    if (levels >= 0 && levels <= 255 && levels == std::floor(levels)) {
        return static_cast<int>(levels);
    }
    fail("expected a whole number of levels from 0 to 255, not '{}'", text);
}

Allowance parse_allowance(std::string_view text) {
    const bool percent = text.ends_with('%');
    const double amount = number_in(trim(text.substr(0, text.size() - (percent ? 1 : 0))));
    const bool fits = percent ? amount <= 100 : amount <= 1e9 && amount == std::floor(amount);
    if (amount >= 0 && fits) return {amount, percent};
    fail("expected a count of pixels, or a share of the edge pixels such as \"2%\", not '{}'",
         text);
}

std::vector<std::string> Difference::failures() const {
    std::vector<std::string> sentences;
    const auto say = [&](Change change, std::string_view noun, const std::string& rest) {
        const ChangedPixels& pixels = of(change);
        if (pixels.count == 0) return;
        sentences.push_back(fmt::format("{}{}, {}at {},{}", counted(pixels.count, noun), rest,
                                        pixels.count > 1 ? "the first " : "", pixels.first.x,
                                        pixels.first.y));
    };
    say(Change::new_nan, "new NaN pixel", "");
    say(Change::new_inf, "new Inf pixel", "");
    say(Change::healed, "pixel", " no longer NaN or Inf");
    say(Change::hole, "new hole", "");
    say(Change::new_hit, "pixel", " hit where the golden misses");
    say(Change::color, "pixel",
        fmt::format(" of a wrong colour (by up to {} of 255)", largest_error));
    if (of(Change::crossed_edge).count > edge_allowance) {
        say(Change::crossed_edge, "pixel",
            fmt::format(" across an edge (the allowance is {})", with_commas(edge_allowance)));
    }
    return sentences;
}

Difference compare_snapshots(const Snapshot& golden, const Snapshot& actual,
                             const Tolerance& tolerance) {
    const Size size = golden.kinds.size;
    Difference difference{Image<Change>(size)};
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            const bool same_kind = golden.kinds.at(x, y) == actual.kinds.at(x, y);
            const int error = color_distance(golden.colors.at(x, y), actual.colors.at(x, y));
            const bool agrees = same_kind && error <= tolerance.levels;
            const Change change = agrees ? Change::none : change_at(golden, actual, x, y);
            if (agrees || change == Change::color) {
                difference.largest_error = std::max(difference.largest_error, error);
            }
            if (agrees) continue;
            difference.changes.at(x, y) = change;
            ChangedPixels& tally = difference.tallies[static_cast<size_t>(change)];
            if (tally.count++ == 0) tally.first = {x, y};
        }
    }
    if (difference.of(Change::crossed_edge).count > 0) {
        difference.edge_allowance = allowed_crossings(golden, tolerance.edges);
    }
    return difference;
}

}  // namespace nancast
