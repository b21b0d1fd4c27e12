// What is drawn over the picture: markers, the selected pixel and its triangle, and labels.
#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "viewer/orbit.h"
#include "viewer/panels/panels.h"

namespace nancast::viewer {
namespace {

constexpr size_t most_markers = 64;
constexpr ImU32 outline_ink = IM_COL32(0, 0, 0, 200);
constexpr ImU32 triangle_ink = IM_COL32(255, 226, 92, 255);
const ImVec2 line_shift{0.5F, 0.5F};  ///< Dear ImGui moves a line's ends by this much.

/// Between `left` and `right`, in the window.
void draw_markers(ImDrawList& canvas, const std::vector<Spot>& spots, const Placement& place,
                  float left, float right) {
    std::vector<ImVec2> drawn;
    const float radius = em(0.85F);
    for (const Spot& spot : spots) {
        const Region& box = spot.bounds;
        const ImVec2 at = place.point(box.x + box.width / 2.0, box.y + box.height / 2.0);
        const auto overlaps = [&](ImVec2 other) {
            return std::hypot(at.x - other.x, at.y - other.y) < radius;
        };
        if (!needs_marker(spot, place) || at.x < left || at.x > right ||
            std::ranges::any_of(drawn, overlaps))
            continue;
        canvas.AddCircle(at, radius, outline_ink, 0, em(0.28F));
        canvas.AddCircle(at, radius, IM_COL32_WHITE, 0, em(0.12F));
        const ImVec2 reach{radius, radius};
        name_area(fmt::format("marker {}", drawn.size()), at - reach, at + reach);
        drawn.push_back(at);
        if (drawn.size() == most_markers) return;
    }
}

void draw_triangle(ImDrawList& canvas, const Job& job, int triangle, const Placement& place) {
    const Mesh& mesh = job.model->mesh();
    const Corners& face = mesh.faces[size_t(triangle)];
    for (const auto& [color, width] : {std::pair{outline_ink, 0.22F}, {triangle_ink, 0.1F}}) {
        for (int i = 0; i < 3; ++i) {
            const auto ends =
                project_segment(job.camera, job.size, Vec3d(mesh.positions[face.index[i]]),
                                Vec3d(mesh.positions[face.index[(i + 1) % 3]]));
            if (!ends) continue;
            const ImVec2 from = place.point((*ends)[0].x, (*ends)[0].y);
            const ImVec2 to = place.point((*ends)[1].x, (*ends)[1].y);
            canvas.AddLine(from - line_shift, to - line_shift, color, em(width));
            name_area(fmt::format("triangle edge {}", i), from, to);
        }
    }
}

void draw_crosshair(ImDrawList& canvas, PixelPosition pixel, const Placement& place) {
    const ImVec2 at = place.point(pixel.x + 0.5, pixel.y + 0.5) - line_shift;
    const float gap = place.pixel.x / 2 + em(0.25F);
    for (const auto& [color, width] : {std::pair{outline_ink, 0.25F}, {IM_COL32_WHITE, 0.12F}}) {
        for (const ImVec2 way : {ImVec2{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
            canvas.AddLine(at + way * gap, at + way * (gap + em(0.7F)), color, em(width));
        }
    }
}

void draw_selection(ImDrawList& canvas, const Session& session, const Placement& place) {
    if (!session.selection) return;
    const Job& job = session.picture().shot.job;
    const std::optional<Inspected>& inspected = session.inspected;
    if (inspected && inspected->shot.job.model == job.model && !job.rays &&
        inspected->triangle() != no_triangle) {
        draw_triangle(canvas, job, inspected->triangle(), place);
    }
    if (!session.selection->shot || same_rays(session.selection->shot.job, job))
        draw_crosshair(canvas, session.selection->pixel, place);
}

void draw_difference_legend(ImDrawList& canvas, ImVec2 at) {
    for (const auto& [color, meaning] :
         {std::pair{ink::nan, "■ NaN in only one"},
          {ink::inf, "■ Inf in only one"},
          {ink_of(coverage_color), "■ a hit in only one"},
          {ink_of(value_color), "■ the colour differs"},
          {IM_COL32(110, 150, 230, 255), "■ only the last bits differ"}}) {
        at.y += em(1.7F);
        plate_text(canvas, at, {0, 0}, meaning, color);
    }
}

void draw_comparison(ImDrawList& canvas, const Session& session, const UiState& ui, float split) {
    const Controls& controls = session.controls;
    const auto label = [&](size_t side) {
        const Picture& picture = session.picture(side);
        return fmt::format("{}: {}, {} NaN", "AB"[side], variant_name(picture.shot.variant()),
                           with_commas(picture.counts.nan));
    };
    const auto [left, top, right, bottom] = ui.stage;
    const ImVec2 corner{left + em(0.5F), top + em(0.5F)};
    if (controls.blend == Blend::single)
        return plate_text(canvas, corner, {0, 0}, label(controls.flipped) + "  (Space flips)");
    plate_text(canvas, corner, {0, 0}, label(0));
    plate_text(canvas, {right - em(0.5F), corner.y}, {1, 0}, label(1));
    if (controls.blend == Blend::difference) return draw_difference_legend(canvas, corner);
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
    } else if (!ui.sidebars && !session.error().empty()) {
        plate_text(canvas, {middle, top + em(2.6F)}, {0.5F, 0},
                   "There is an error; press P to see it.", ink::error);
    }
    if (!session.picture().shot)
        plate_text(canvas, {middle, (top + bottom) / 2}, {0.5F, 0.5F},
                   session.busy() ? "Loading…" : "No picture", ink::dim);
}

}  // namespace

bool needs_marker(const Spot& spot, const Placement& place) {
    const float extent = std::max(float(spot.bounds.width) * place.pixel.x,
                                  float(spot.bounds.height) * place.pixel.y);
    return extent < em(1);
}

void draw_marks(const Session& session, const UiState& ui) {
    ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
    const auto [left, top, right, bottom] = ui.stage;
    canvas.PushClipRect({left, top}, {right, bottom});
    if (session.picture().shot) {
        const Presentation shown = presentation_of(session, ui);
        const Placement place(shown);
        const bool shows_only_b = shown.a == shown.b;
        const float split = shown.blend == Blend::split ? place.split : shows_only_b ? left : right;
        if (session.controls.markers) {
            draw_markers(canvas, session.spots(), place, left, split);
            if (session.is_comparing())
                draw_markers(canvas, session.spots(1), place,
                             shown.blend == Blend::difference ? left : split, right);
        }
        draw_selection(canvas, session, place);
        if (session.is_comparing()) draw_comparison(canvas, session, ui, split);
    }
    draw_notice(canvas, session, ui);
    canvas.PopClipRect();
}

}  // namespace nancast::viewer
