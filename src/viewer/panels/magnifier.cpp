// Pixels' values over the picture: beside the magnifier, and on the pixels once they are large.
#include <algorithm>
#include <cmath>

#include "viewer/panels/panels.h"
#include "viewer/scene/scene_session.h"

namespace nancast::viewer {
namespace {

constexpr int magnifier_reach = 5;  ///< Pixels to each side of the centre.
constexpr std::string_view channel_letters = "rgba";

using Reading = std::pair<std::string, ImU32>;

Reading reading_of(char name, const Number& value) {
    return {fmt::format("{} {:<15} {}", name, value.decimal(), value.hex()), ink_of_number(value)};
}

Reading heading_of(const Session& session, size_t side, PixelPosition at, U32 flags) {
    const Analysis* analysis = side == 0 ? session.current_analysis() : nullptr;
    if (analysis != nullptr && analysis->marks.contains(at.x, at.y) &&
        analysis->marks.at(at.x, at.y) == hidden_mark)
        flags |= flag::hidden;
    const char* kind = (flags & flag::nan) != 0      ? "NaN"
                       : (flags & flag::inf) != 0    ? "Inf"
                       : (flags & flag::hidden) != 0 ? "hidden"
                       : !session.picture(side).shot ? ""
                       : (flags & flag::hit) != 0    ? "hit"
                                                     : "miss";
    return {fmt::format("{},{}  {}", at.x, at.y, kind),
            (flags & flag::trouble) != 0 ? ink_of_flags(flags) : ink::dim};
}

std::vector<Reading> readings_of(const Session& session, size_t side, PixelPosition at,
                                 const std::optional<PixelHit>& hit) {
    const Picture& picture = session.picture(side);
    const Pixel pixel = picture.layer.pixels.read({at.x, at.y, 1, 1}).pixels[0];
    std::vector<Reading> readings{heading_of(session, side, at, pixel.flags)};
    const PixelValues values = picture.values_of(at, pixel);
    const std::string_view letters = values.size() == 1 ? " " : channel_letters;
    for (size_t i = 0; i < values.size(); ++i)
        readings.push_back(reading_of(letters[i], values[i]));
    if (session.blend() == Blend::difference && at.y < session.picture(1).layer.rows) {
        const Picture& other = session.picture(1);
        const PixelValues theirs =
            other.values_of(at, other.layer.pixels.read({at.x, at.y, 1, 1}).pixels[0]);
        readings[0].first = fmt::format("{:<17} B", readings[0].first);
        for (size_t i = 0; i < values.size(); ++i) {
            readings[i + 1].first = fmt::format("{} {:<15} {}", letters[i], values[i].decimal(),
                                                i < theirs.size() ? theirs[i].decimal() : "none");
        }
    }
    if (hit && hit->triangle != no_triangle) {
        readings.push_back(reading_of('t', Number::of(hit->t)));
        readings.emplace_back(fmt::format("triangle {}", hit->triangle), ink::dim);
    }
    return readings;
}

/// The presenter draws it when Dear ImGui gets to this place in the list.
void add_presentation(ImDrawList& canvas, Presenter& presenter, const Presentation& shown) {
    static std::function<void()> draw;
    const ImVec2 frame = ImGui::GetIO().DisplaySize * ImGui::GetIO().DisplayFramebufferScale;
    draw = [=, &presenter] { presenter.draw({int(frame.x), int(frame.y)}, shown); };
    canvas.AddCallback([](const ImDrawList*, const ImDrawCmd*) { draw(); }, nullptr);
    canvas.AddCallback(ImDrawCallback_ResetRenderState, nullptr);
}

void write_values(ImDrawList& canvas, const PixelValues& values, Channel channel, ImVec2 middle,
                  float width) {
    const bool is_one = channel != Channel::all && values.size() > 1;
    const size_t first = is_one ? size_t(channel) - 1 : 0;
    const size_t end = std::min(values.size(), is_one ? first + 1 : values.size());
    float y = middle.y - ImGui::GetFontSize() * float(end - std::min(first, end)) / 2;
    for (size_t i = first; i < end; ++i, y += ImGui::GetFontSize()) {
        std::string words = values[i].decimal();
        if (ImGui::CalcTextSize(words.c_str()).x > width - em(1))
            words = fmt::format("{:.3g}", values[i].value());
        const ImVec2 size = ImGui::CalcTextSize(words.c_str());
        const ImVec2 at = ImFloor({middle.x - size.x / 2, y});
        canvas.AddRectFilled(at - ImVec2(2, 0), at + size + ImVec2(2, 0), ink::outline);
        canvas.AddText(at, ink_of_number(values[i]), words.c_str());
    }
}

}  // namespace

ImU32 ink_of_number(const Number& number, ImU32 otherwise) {
    return number.is_nan() ? ink::nan : number.is_inf() ? ink::inf : otherwise;
}

void draw_pixel_values(ImDrawList& canvas, const Session& session, const Pane& pane) {
    if (std::min(pane.pixel.x, pane.pixel.y) < em(4.5F)) return;
    const Size size = pane.shown.a->size();
    const ImVec2 from = (pane.room.Min - pane.corner) / pane.pixel;
    const ImVec2 to = (pane.room.Max - pane.corner) / pane.pixel;
    ImGui::PushFont(font(Face::mono));
    for (const size_t side : std::set{pane.side, pane.side_at(pane.room.Max.x)}) {
        const Picture& picture = session.picture(side);
        Region seen{std::max(0, int(from.x)), std::max(0, int(from.y)), 0, 0};
        seen.width = std::min(size.width, int(to.x) + 1) - seen.x;
        seen.height = std::min(picture.layer.rows, int(to.y) + 1) - seen.y;
        if (seen.width <= 0 || seen.height <= 0) continue;
        const Image<Pixel> pixels = picture.layer.pixels.read(seen);
        for (int y = seen.y; y < seen.y + seen.height; ++y) {
            for (int x = seen.x; x < seen.x + seen.width; ++x) {
                const ImVec2 middle = pane.point(x + 0.5, y + 0.5);
                if (pane.side_at(middle.x) != side) continue;
                write_values(canvas, picture.values_of({x, y}, pixels.at(x - seen.x, y - seen.y)),
                             session.controls.channel, middle, pane.pixel.x);
            }
        }
        name_area("pixel values", pane.room.Min, pane.room.Max);
    }
    ImGui::PopFont();
}

void draw_magnifier(Session& session, UiState& ui, Presenter& presenter) {
    ui.readings.clear();
    const size_t side = ui.hovered_side;
    const Picture& picture = session.picture(side);
    if (!picture || !ui.hovered || ui.hovered->x >= picture.size().width ||
        ui.hovered->y >= picture.layer.rows)
        return;
    const PixelPosition centre = *ui.hovered;
    // Asked for even with the magnifier off, so that a double click finds it ready.
    auto* scene = session.as<SceneSession>();
    const auto hit = scene != nullptr ? scene->canvas.hit_at(side, centre) : std::nullopt;
    if (!ui.magnifier) return;
    const std::vector<Reading> readings = readings_of(session, side, centre, hit);

    // At the bottom of the stage, or at the top when the cursor comes near. A narrow stage has room
    // for the readings alone.
    ImGui::PushFont(font(Face::mono));
    float text_width = 0;
    for (const auto& [words, color] : readings)
        text_width = std::max(text_width, ImGui::CalcTextSize(words.c_str()).x);
    const auto [left, top, right, bottom] = ui.stage;
    const float cell = em(0.65F), margin = em(0.5F), grid = cell * (2 * magnifier_reach + 1);
    const bool has_grid = grid + text_width + 5 * margin < right - left;
    const ImVec2 extent{(has_grid ? grid + margin : 0) + text_width + 2 * margin,
                        grid + 2 * margin};
    ImVec2 from{left + margin, bottom - margin - extent.y};
    const ImVec2 mouse = ImGui::GetMousePos();
    if (mouse.x < from.x + extent.x + em(1) && mouse.y > from.y - em(1)) from.y = top + margin;
    name_area("magnifier", from, from + extent);

    ImDrawList& canvas = *ImGui::GetForegroundDrawList();
    canvas.AddRectFilled(from, from + extent, ink::plate, em(0.3F));
    ImVec2 at = from + ImVec2(margin, margin);
    if (has_grid) {
        const float density = ImGui::GetIO().DisplayFramebufferScale.x;
        const int step = int(cell * density), span = int(grid * density);
        const Region room{int(at.x * density), int(at.y * density), span, span};
        const Region place{room.x + (magnifier_reach - centre.x) * step,
                           room.y + (magnifier_reach - centre.y) * step,
                           picture.size().width * step, picture.size().height * step};
        add_presentation(canvas, presenter,
                         {&picture.layer_of(session.controls.channel), nullptr,
                          side == 0 ? session.overlay() : nullptr, Blend::single,
                          session.tone(side), place, room});
        const ImVec2 middle = at + ImVec2(cell, cell) * magnifier_reach;
        canvas.AddRect(middle, middle + ImVec2(cell, cell), IM_COL32_BLACK, 0, 0, 3);
        canvas.AddRect(middle, middle + ImVec2(cell, cell), IM_COL32_WHITE);
        at.x += grid + margin;
    }
    for (const auto& [words, color] : readings) {
        canvas.AddText(at, color, words.c_str());
        at.y += em(1.15F);
        ui.readings.push_back(words);
    }
    ImGui::PopFont();
}

}  // namespace nancast::viewer
