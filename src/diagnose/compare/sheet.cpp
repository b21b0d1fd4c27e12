#include <stb/stb_easy_font.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "diagnose/compare.h"

namespace nancast {
namespace {

constexpr int sheet_gap = 16, letter_scale = 2, line_pitch = 26;
constexpr Rgb8 sheet_ground{16, 17, 21}, bright_ink{240, 240, 240}, dim_ink{165, 170, 180};

void fill_box(Image<Rgb8>& image, int left, int top, int right, int bottom, Rgb8 color) {
    for (int y = top; y < std::min(bottom, image.size.height); ++y) {
        for (int x = left; x < std::min(right, image.size.width); ++x) image.at(x, y) = color;
    }
}

/// Stops at `right`. Returns where the text ends.
int draw_text(Image<Rgb8>& image, int left, int top, int right, std::string text, Rgb8 color) {
    struct Corner {
        float x, y, z;
        unsigned char color[4];
    };
    std::ranges::replace_if(
        text, [](char c) { return c < ' ' || c > '~'; }, '?');
    std::vector<std::array<Corner, 4>> quads(32 * text.size());
    const int count = stb_easy_font_print(0, 0, text.data(), nullptr, quads.data(),
                                          static_cast<int>(quads.size() * sizeof quads[0]));
    quads.resize(static_cast<size_t>(count));
    for (const auto& quad : quads) {
        fill_box(image, left + letter_scale * int(quad[0].x), top + letter_scale * int(quad[0].y),
                 std::min(right, left + letter_scale * int(quad[2].x)),
                 top + letter_scale * int(quad[2].y), color);
    }
    return left + letter_scale * stb_easy_font_width(text.data());
}

std::string caption_of(const VariantResult& result, const std::vector<Defect>& defects) {
    if (result.error) return "did not run";
    std::string text = with_commas(result.counts.nan) + " NaN";
    const auto add = [&](uint64_t count, std::string_view what) {
        if (count != 0) text += fmt::format(", {} {}", with_commas(count), what);
    };
    add(result.counts.inf, "Inf");
    add(result.counts.hidden, "hidden");
    for (size_t i = 0; i < defects.size(); ++i) add(result.defects[i], defects[i].caption);
    add(result.differing, "differing");
    return text;
}

void draw_panel(Image<Rgb8>& sheet, int left, int top, int width, const VariantResult& result,
                const std::vector<Defect>& defects) {
    draw_text(sheet, left, top, left + width, result.name, bright_ink);
    draw_text(sheet, left, top + line_pitch, left + width, caption_of(result, defects), dim_ink);
    const Image<Rgb8>& picture = result.picture;
    for (int y = 0; y < picture.size.height; ++y) {
        std::copy_n(&picture.at(0, y), picture.size.width,
                    &sheet.at(left, top + 2 * line_pitch + y));
    }
}

void draw_footer(Image<Rgb8>& sheet, int top, const Comparison& comparison) {
    const std::vector<std::string> names = comparison.responsible();
    draw_text(sheet, sheet_gap, top, sheet.size.width,
              fmt::format("Responsible, from {}: {}", comparison.baseline.name,
                          names.empty() ? "none" : join(names, ", ")),
              bright_ink);
    std::vector<std::pair<Rgb8, std::string>> legend{{nan_color, "NaN"}, {inf_color, "Inf"}};
    for (const Defect& defect : comparison.defects)
        legend.emplace_back(defect.color, defect.legend);
    int left = sheet_gap;
    top += line_pitch;
    for (const auto& [color, meaning] : legend) {
        fill_box(sheet, left, top, left + 14, top + 14, color);
        left = draw_text(sheet, left + 20, top, sheet.size.width, meaning, dim_ink) + 2 * sheet_gap;
    }
}

}  // namespace

Image<Rgb8> contact_sheet(const Comparison& comparison) {
    std::vector<const VariantResult*> shown;
    for (const VariantResult& result : comparison.variants) shown.push_back(&result);
    for (const Flip& flip : comparison.flips) {
        const bool is_new = std::ranges::count(shown, flip.variant, &VariantResult::variant) == 0;
        if ((flip.is_responsible() || flip.changes_values) && is_new && !flip.part) {
            shown.push_back(&flip);
        }
    }
    const Size picture = comparison.baseline.picture.size;
    const int width = std::max(picture.width, 480);
    const int pitch = picture.height + 2 * line_pitch + sheet_gap;
    const int count = std::max(1, static_cast<int>(shown.size()));
    const int columns = count == 4 ? 2 : std::min(count, 3);
    const int footer = sheet_gap + (count + columns - 1) / columns * pitch;

    Image<Rgb8> sheet({sheet_gap + columns * (width + sheet_gap), footer + 2 * line_pitch + 4},
                      sheet_ground);
    for (int i = 0; i < std::ssize(shown); ++i) {
        draw_panel(sheet, sheet_gap + i % columns * (width + sheet_gap),
                   sheet_gap + i / columns * pitch, width, *shown[static_cast<size_t>(i)],
                   comparison.defects);
    }
    draw_footer(sheet, footer, comparison);
    return sheet;
}

}  // namespace nancast
