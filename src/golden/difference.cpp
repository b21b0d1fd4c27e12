#include "golden/difference.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/text.h"

namespace nancast {
namespace {

/// Neighbours whose colours lie this far apart count toward a percentage allowance.
constexpr int edge_contrast = 16;

/// In pixels: far more than rounding moves a ray, and too little to reach an edge by chance.
constexpr double nudge_distance = 0.01;
constexpr int nudge_directions = 8;

int color_distance(Rgb8 a, Rgb8 b) {
    return std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b)});
}

template <class Visit>
void for_each_pixel(Size size, const Visit& visit) {
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) visit(x, y);
    }
}

bool has_neighbour(const Image<PixelKind>& kinds, int x, int y, PixelKind kind) {
    for (int near_y = y - 1; near_y <= y + 1; ++near_y) {
        for (int near_x = x - 1; near_x <= x + 1; ++near_x) {
            if (kinds.contains(near_x, near_y) && kinds.at(near_x, near_y) == kind) return true;
        }
    }
    return false;
}

Change change_of_kind(const Image<PixelKind>& golden, const Image<PixelKind>& actual, int x,
                      int y) {
    const PixelKind was = golden.at(x, y), now = actual.at(x, y);
    // Only a silhouette that both pictures show excuses a change. A NaN patch's rim does not.
    if ((was == PixelKind::miss || now == PixelKind::miss) && has_neighbour(golden, x, y, now) &&
        has_neighbour(actual, x, y, was)) {
        return Change::crossed_edge;
    }
    if (now == PixelKind::nan) return Change::new_nan;
    if (now == PixelKind::inf) return Change::new_inf;
    if (now == PixelKind::miss) return Change::hole;
    return was == PixelKind::miss ? Change::new_hit : Change::healed;
}

/// Neighbours can't tell a shadow's edge from a wrong pixel in a busy picture. Moving the rays can:
/// only on an edge does one nudge give the golden's colour, and another the actual one.
void excuse_edge_colors(const Snapshot& golden, const Snapshot& actual, const NudgedRender& nudged,
                        Image<Change>& changes) {
    struct Suspect {
        size_t index;
        bool seen_golden = false, seen_actual = false;
    };
    std::vector<Suspect> suspects;
    for (size_t i = 0; i < changes.pixels.size(); ++i) {
        if (changes.pixels[i] == Change::color) suspects.push_back({i});
    }
    for (int turn = 0; turn < nudge_directions && !suspects.empty(); ++turn) {
        // Opposite directions follow each other, and none runs along a row, column or diagonal.
        const int line = turn / 2;
        const double angle = std::numbers::pi * (0.09 + 2.0 * line / nudge_directions + turn % 2);
        const auto view =
            nudged(nudge_distance * std::cos(angle), nudge_distance * std::sin(angle));
        if (!view) return;
        for (Suspect& suspect : suspects) {
            const size_t i = suspect.index;
            const Rgb8 was = golden.colors.pixels[i], now = actual.colors.pixels[i];
            const int jump = color_distance(was, now);
            suspect.seen_golden |= 3 * color_distance(view->colors.pixels[i], was) <= jump;
            suspect.seen_actual |= 3 * color_distance(view->colors.pixels[i], now) <= jump;
            if (suspect.seen_golden && suspect.seen_actual)
                changes.pixels[i] = Change::crossed_edge;
        }
        std::erase_if(suspects, [](Suspect s) { return s.seen_golden && s.seen_actual; });
    }
}

size_t count_edge_pixels(const Snapshot& picture) {
    size_t count = 0;
    for_each_pixel(picture.kinds.size, [&](int x, int y) {
        const auto differs = [&](int other_x, int other_y) {
            return picture.kinds.contains(other_x, other_y) &&
                   (picture.kinds.at(other_x, other_y) != picture.kinds.at(x, y) ||
                    color_distance(picture.colors.at(other_x, other_y), picture.colors.at(x, y)) >=
                        edge_contrast);
        };
        if (differs(x + 1, y) || differs(x, y + 1)) ++count;
    });
    return count;
}

size_t allowed_crossings(const Snapshot& golden, Allowance allowance) {
    if (!allowance.percent) return static_cast<size_t>(allowance.amount);
    // One row or column is a list of unrelated rays, and so has no edges.
    if (golden.kinds.size.height == 1 || golden.kinds.size.width == 1) return 0;
    const auto edges = static_cast<double>(count_edge_pixels(golden));
    return static_cast<size_t>(std::ceil(edges * allowance.amount / 100));
}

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

int parse_levels(std::string_view text) {
    const double levels = text_as<double>(text).value_or(NAN);
    if (levels >= 0 && levels <= 255 && levels == std::floor(levels)) {
        return static_cast<int>(levels);
    }
    fail("expected a whole number of levels from 0 to 255, not '{}'", text);
}

Allowance parse_allowance(std::string_view text) {
    const bool percent = text.ends_with('%');
    const std::string_view number = trim(text.substr(0, text.size() - (percent ? 1 : 0)));
    const double amount = text_as<double>(number).value_or(NAN);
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
                             const Tolerance& tolerance, const NudgedRender& nudged) {
    const Size size = golden.kinds.size;
    Difference difference{Image<Change>(size)};
    const auto error_at = [&](int x, int y) {
        return color_distance(golden.colors.at(x, y), actual.colors.at(x, y));
    };
    size_t changed = 0;
    for_each_pixel(size, [&](int x, int y) {
        Change& change = difference.changes.at(x, y);
        if (golden.kinds.at(x, y) != actual.kinds.at(x, y)) {
            change = change_of_kind(golden.kinds, actual.kinds, x, y);
        } else if (error_at(x, y) > tolerance.levels) {
            change = Change::color;
        }
        changed += change == Change::color || change == Change::crossed_edge ? 1 : 0;
    });
    if (changed > 0) difference.edge_allowance = allowed_crossings(golden, tolerance.edges);
    if (changed > 0 && changed <= difference.edge_allowance) {
        excuse_edge_colors(golden, actual, nudged, difference.changes);
    }
    for_each_pixel(size, [&](int x, int y) {
        const Change change = difference.changes.at(x, y);
        if (change == Change::none || change == Change::color) {
            difference.largest_error = std::max(difference.largest_error, error_at(x, y));
        }
        if (change == Change::none) return;
        ChangedPixels& tally = difference.tallies[static_cast<size_t>(change)];
        if (tally.count++ == 0) tally.first = {x, y};
    });
    return difference;
}

Image<Rgb8> difference_image(const Difference& difference, const Image<Rgb8>& actual) {
    Image<Rgb8> image(actual.size);
    std::ranges::transform(actual.pixels, image.pixels.begin(), dimmed);
    const auto color_of = [](Change change) { return change_colors[static_cast<size_t>(change)]; };
    for_each_pixel(image.size, [&](int x, int y) {
        const Change change = difference.changes.at(x, y);
        const size_t count = difference.of(change).count;
        const bool allowed = change == Change::crossed_edge && count <= difference.edge_allowance;
        if (change == Change::none || allowed || count > max_rings) return;
        draw_ring(image, x, y, color_of(change));
    });
    for_each_pixel(image.size, [&](int x, int y) {
        const Change change = difference.changes.at(x, y);
        if (change != Change::none) image.at(x, y) = color_of(change);
    });
    return image;
}

}  // namespace nancast
