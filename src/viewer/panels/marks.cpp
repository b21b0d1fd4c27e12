// What is drawn over the picture: markers, the selection, and labels.
#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "viewer/panels/panels.h"
#include "viewer/program/program_session.h"
#include "viewer/scene/scene_session.h"

namespace nancast::viewer {
namespace {

constexpr size_t most_markers = 64;

/// Between `left` and `right`, in the window.
void draw_markers(ImDrawList& canvas, const std::vector<Spot>& spots, const Pane& pane, float left,
                  float right) {
    std::vector<ImVec2> drawn;
    const float radius = em(0.85F);
    for (const Spot& spot : spots) {
        const Region& box = spot.bounds;
        const ImVec2 at = pane.point(box.x + box.width / 2.0, box.y + box.height / 2.0);
        const auto overlaps = [&](ImVec2 other) {
            return std::hypot(at.x - other.x, at.y - other.y) < radius;
        };
        if (!needs_marker(spot, pane) || at.x < left || at.x > right || !pane.room.Contains(at) ||
            std::ranges::any_of(drawn, overlaps))
            continue;
        canvas.AddCircle(at, radius, ink::outline, 0, em(0.28F));
        canvas.AddCircle(at, radius, IM_COL32_WHITE, 0, em(0.12F));
        const ImVec2 reach{radius, radius};
        name_area(fmt::format("marker {}", drawn.size()), at - reach, at + reach);
        drawn.push_back(at);
        if (drawn.size() == most_markers) return;
    }
}

void draw_crosshair(ImDrawList& canvas, PixelPosition pixel, const Pane& pane) {
    const ImVec2 at = pane.point(pixel.x + 0.5, pixel.y + 0.5);
    const float gap = pane.pixel.x / 2 + em(0.25F);
    const std::array<ImVec2, 4> ways{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
    for (size_t i = 0; i < ways.size(); ++i) {
        const ImVec2 way = ways[i], along = ways[(i + 1) % ways.size()] * pane.pixel / 2;
        const ImVec2 edge = at + way * pane.pixel / 2;
        // Round a large pixel, the arms would cross its neighbours' values.
        if (pane.pixel.x > em(2))
            outlined_line(canvas, edge - along, edge + along, IM_COL32_WHITE);
        else
            outlined_line(canvas, at + way * gap, at + way * (gap + em(0.7F)), IM_COL32_WHITE);
    }
}

void draw_selection(ImDrawList& canvas, const Session& session, const Pane& pane) {
    if (!session.selection) return;
    const Job& job = session.picture(pane.side).shot.job;
    const auto* scene = session.as<SceneSession>();
    const Shot explained = scene != nullptr ? scene->selected_shot() : Shot();
    if (explained && session.inspected && session.inspected->shot.job.model == job.model &&
        !job.rays)
        draw_ray_path(canvas, *session.inspected, job, pane);
    if (!session.selection->thread && (!explained || same_rays(explained.job, job)))
        draw_crosshair(canvas, session.selection->pixel, pane);
}

void draw_difference_legend(ImDrawList& canvas, ImVec2 at, bool has_hits) {
    for (const auto& [color, meaning] :
         {std::pair{ink::nan, "■ NaN in only one"},
          {ink::inf, "■ Inf in only one"},
          {ink_of(coverage_color), "■ a hit in only one"},
          {ink_of(value_color), "■ the values differ"},
          {IM_COL32(110, 150, 230, 255), "■ only the last bits differ"}}) {
        if (!has_hits && color == ink_of(coverage_color)) continue;
        at.y += em(1.7F);
        plate_text(canvas, at, {0, 0}, meaning, color);
    }
}

void draw_comparison(ImDrawList& canvas, const Session& session, const UiState& ui, float split) {
    const Controls& controls = session.controls;
    const auto label = [&](size_t side) {
        const Picture& picture = session.picture(side);
        const auto* program = session.as<ProgramSession>();
        const std::string name = program != nullptr
                                     ? variant_name(program->run(side)->run.program.variant)
                                     : picture.label.substr(0, picture.label.find(", "));
        return fmt::format("{}: {}, {} NaN", "AB"[side], name, with_commas(picture.counts.nan));
    };
    const auto [left, top, right, bottom] = ui.stage;
    const ImVec2 corner{left + em(0.5F), top + em(0.5F)};
    if (session.blend() == Blend::single)
        return plate_text(canvas, corner, {0, 0}, label(controls.flipped) + "  (Space flips)");
    plate_text(canvas, corner, {0, 0}, label(0));
    const bool fits =
        ImGui::CalcTextSize((label(0) + label(1)).c_str()).x + em(3.5F) < right - left;
    plate_text(canvas, {right - em(0.5F), fits ? corner.y : bottom - em(4)}, {1, 0}, label(1));
    if (session.blend() == Blend::beside) return;
    if (session.blend() == Blend::difference)
        return draw_difference_legend(canvas, corner, bool(session.picture().shot));
    const ImVec2 grip{split, (top + bottom) / 2};
    canvas.AddRectFilled({split - 1, top}, {split + 1, bottom}, IM_COL32_WHITE);
    canvas.AddCircleFilled(grip, em(0.75F), IM_COL32_WHITE);
    for (const float way : {-1.0F, 1.0F}) {
        canvas.AddTriangleFilled(grip + em(0.55F, 0) * way, grip + em(0.15F, 0.3F) * way,
                                 grip + em(0.15F, -0.3F) * way, ink::well);
    }
}

void draw_notice(ImDrawList& canvas, const Session& session, const UiState& ui) {
    const auto [left, top, right, bottom] = ui.stage;
    const float middle = (left + right) / 2;
    const Notice& notice = session.notice;
    if (!notice.text.empty()) {
        plate_text(canvas, {middle, top + em(2.6F)}, {0.5F, 0}, notice.text,
                   notice.is_error ? ink::error : ink::good, right - left - em(3));
    } else if (!widget_places().contains("error") && !session.error().empty()) {
        plate_text(canvas, {middle, top + em(2.6F)}, {0.5F, 0},
                   "There is an error; its panel is folded or scrolled away.", ink::error);
    }
    if (!session.picture())
        plate_text(canvas, {middle, (top + bottom) / 2}, {0.5F, 0.5F},
                   session.busy() ? "Loading…" : "No picture", ink::dim);
}

}  // namespace

bool needs_marker(const Spot& spot, const Pane& pane) {
    const float extent =
        std::max(float(spot.bounds.width) * pane.pixel.x, float(spot.bounds.height) * pane.pixel.y);
    return extent < em(1);
}

void draw_marks(Session& session, UiState& ui) {
    ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
    const auto [left, top, right, bottom] = ui.stage;
    const std::vector<Pane> panes = panes_of(session, ui);
    for (const Pane& pane : panes) {
        canvas.PushClipRect(pane.room.Min, pane.room.Max);
        draw_pixel_values(canvas, session, pane);
        const bool is_split = pane.shown.blend == Blend::split;
        if (session.controls.markers) {
            draw_markers(canvas, session.spots(pane.side), pane, left,
                         is_split ? pane.split : right);
            if (pane.shown.blend != Blend::single)
                draw_markers(canvas, session.spots(1), pane, is_split ? pane.split : left, right);
        }
        draw_selection(canvas, session, pane);
        canvas.PopClipRect();
    }
    canvas.PushClipRect({left, top}, {right, bottom});
    if (session.is_comparing()) draw_comparison(canvas, session, ui, panes[0].split);
    if (!panes.empty() && !session.controls.zoom.is_fitted()) {
        plate_text(canvas, {right - em(0.5F), bottom - em(0.5F)}, {1, 1},
                   fmt::format("{:.3g}x; A fits it", panes[0].pixel.x), ink::dim);
    }
    draw_notice(canvas, session, ui);
    canvas.PopClipRect();
}

}  // namespace nancast::viewer
