#include <algorithm>
#include <bit>
#include <cmath>

#include "viewer/panels/panels.h"

namespace nancast::viewer {
namespace {

constexpr int magnifier_reach = 5;  ///< Pixels to each side of the centre.

using Reading = std::pair<std::string, ImU32>;

Reading float_reading(char name, float value) {
    const ImU32 color = std::isnan(value) ? ink::nan : std::isinf(value) ? ink::inf : ink::text;
    return {fmt::format("{} {:<15} 0x{:08x}", name, value, std::bit_cast<U32>(value)), color};
}

std::vector<Reading> readings_of(PixelPosition at, const Pixel& pixel, bool is_hidden,
                                 const std::optional<PixelHit>& hit) {
    const char* kind = (pixel.flags & flag::nan) != 0   ? "NaN"
                       : (pixel.flags & flag::inf) != 0 ? "Inf"
                       : is_hidden                      ? "hidden NaN"
                       : (pixel.flags & flag::hit) != 0 ? "hit"
                                                        : "miss";
    const U32 flags = pixel.flags | (is_hidden ? flag::hidden : 0);
    std::vector<Reading> readings{{fmt::format("{},{}  {}", at.x, at.y, kind),
                                   (flags & flag::trouble) != 0 ? ink_of_flags(flags) : ink::dim},
                                  float_reading('r', pixel.color.x),
                                  float_reading('g', pixel.color.y),
                                  float_reading('b', pixel.color.z)};
    if (hit && hit->triangle != no_triangle) {
        readings.push_back(float_reading('t', hit->t));
        readings.emplace_back(fmt::format("triangle {}", hit->triangle), ink::dim);
    }
    return readings;
}

}  // namespace

void draw_magnifier(Session& session, UiState& ui) {
    ui.readings.clear();
    const Picture& picture = session.picture(ui.hovered_side);
    const Size size = picture.layer.size();
    if (!ui.hovered || ui.hovered->x >= size.width || ui.hovered->y >= picture.layer.rows) return;
    const PixelPosition centre = *ui.hovered;
    // Asked for even with the magnifier off, so that a double click finds it ready.
    const std::optional<PixelHit> hit = session.canvas.hit_at(ui.hovered_side, centre);
    if (!ui.magnifier) return;

    Region region{std::max(0, centre.x - magnifier_reach), std::max(0, centre.y - magnifier_reach),
                  0, 0};
    region.width = std::min(size.width, centre.x + magnifier_reach + 1) - region.x;
    region.height = std::min(picture.layer.rows, centre.y + magnifier_reach + 1) - region.y;
    const Image<Pixel> pixels = picture.layer.pixels.read(region);
    const Presentation shown = presentation_of(session, ui);
    const Analysis* analysis = ui.hovered_side == 0 ? session.current_analysis() : nullptr;
    const auto mark_at = [&](int x, int y) {
        return analysis != nullptr && analysis->marks.contains(x, y) ? analysis->marks.at(x, y)
                                                                     : Rgba8{};
    };

    // At the bottom of the stage, or at the top when the cursor comes near.
    const float cell = em(0.65F);
    const float grid = cell * (2 * magnifier_reach + 1);
    const float margin = em(0.5F);
    const ImVec2 extent{grid + 3 * margin + em(13), grid + 2 * margin};
    const auto [left, top, right, bottom] = ui.stage;
    ImVec2 from{left + margin, bottom - margin - extent.y};
    const ImVec2 mouse = ImGui::GetMousePos();
    if (mouse.x < from.x + extent.x + em(1) && mouse.y > from.y - em(1)) from.y = top + margin;
    name_area("magnifier", from, from + extent);

    ImDrawList& canvas = *ImGui::GetForegroundDrawList();
    canvas.AddRectFilled(from, from + extent, ink::plate, em(0.3F));
    const ImVec2 middle = from + ImVec2(1, 1) * (margin + magnifier_reach * cell);
    const auto corner_of = [&](int x, int y) {
        return middle + ImVec2(float(x - centre.x), float(y - centre.y)) * cell;
    };
    for (int y = region.y; y < region.y + region.height; ++y) {
        for (int x = region.x; x < region.x + region.width; ++x) {
            const Rgba8 mark = shown.overlay != nullptr ? mark_at(x, y) : Rgba8{};
            const Rgb8 color =
                mark.a != 0 ? Rgb8{mark.r, mark.g, mark.b}
                            : display_color(pixels.at(x - region.x, y - region.y), shown.look);
            canvas.AddRectFilled(corner_of(x, y), corner_of(x + 1, y + 1), ink_of(color));
        }
    }
    canvas.AddRect(middle, middle + ImVec2(cell, cell), IM_COL32_BLACK, 0, 0, 3);
    canvas.AddRect(middle, middle + ImVec2(cell, cell), IM_COL32_WHITE);

    ImVec2 at{from.x + grid + 2 * margin, from.y + margin};
    const Pixel& pixel = pixels.at(centre.x - region.x, centre.y - region.y);
    ImGui::PushFont(font(Face::mono));
    for (const auto& [words, color] :
         readings_of(centre, pixel, mark_at(centre.x, centre.y).a != 0, hit)) {
        canvas.AddText(at, color, words.c_str());
        at.y += em(1.15F);
        ui.readings.push_back(words);
    }
    ImGui::PopFont();
}

}  // namespace nancast::viewer
