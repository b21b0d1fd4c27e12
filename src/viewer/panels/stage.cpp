// Where the picture goes, and what the mouse does there.
#include <algorithm>
#include <cmath>
#include <utility>

#include "viewer/panels/panels.h"
#include "viewer/scene/orbit.h"
#include "viewer/scene/scene_session.h"

namespace nancast::viewer {
namespace {

ImVec2 density() {
    return ImGui::GetIO().DisplayFramebufferScale;
}

Region stage_region(const UiState& ui) {
    const auto [left, top, right, bottom] = ui.stage;
    return {int(left * density().x), int(top * density().y),
            std::max(1, int((right - left) * density().x)),
            std::max(1, int((bottom - top) * density().y))};
}

/// Null unless the session has a camera to move.
SceneSession* with_camera(Session& session) {
    auto* scene = session.as<SceneSession>();
    return scene != nullptr && scene->has_camera() ? scene : nullptr;
}

/// A click just beside a lone bad pixel selects that pixel.
PixelPosition aimed_pixel(const Session& session, const Pane& pane, PixelPosition clicked,
                          size_t side) {
    const Layer& layer = session.picture(side).layer;
    if (!layer.finished() || pane.pixel.x > 4 ||
        (layer.pixels.read({clicked.x, clicked.y, 1, 1}).pixels[0].flags & flag::trouble) != 0)
        return clicked;
    float nearest = em(0.7F);
    const ImVec2 mouse = ImGui::GetMousePos();
    for (const Spot& spot : session.spots(side)) {
        if (!needs_marker(spot, pane)) continue;
        const ImVec2 at = pane.point(spot.first.x + 0.5, spot.first.y + 0.5);
        const float distance = std::hypot(at.x - mouse.x, at.y - mouse.y);
        if (distance >= nearest) continue;
        nearest = distance;
        clicked = spot.first;
    }
    return clicked;
}

bool is_panning() {
    return ImGui::IsMouseDown(ImGuiMouseButton_Right) ||
           ImGui::IsMouseDown(ImGuiMouseButton_Middle);
}

/// While the picture is zoomed, a drag must not lose what the user is looking at.
void hold_drag(Session& session, UiState& ui, const Pane& pane) {
    const ImGuiIO& io = ImGui::GetIO();
    const bool is_left = ImGui::IsMouseDragging(ImGuiMouseButton_Left);
    if (!ImGui::IsItemActive() || !(is_left || is_panning())) return ui.drag.reset();
    const bool moves_camera =
        with_camera(session) != nullptr && (session.controls.zoom.is_fitted() || io.KeyCtrl);
    const auto effect = !moves_camera                 ? Drag::Effect::move_picture
                        : is_panning() || io.KeyShift ? Drag::Effect::move_camera
                                                      : Drag::Effect::orbit;
    if (ui.drag) {
        ui.drag->effect = effect;
        return;
    }
    ui.drag = {is_left ? io.MouseClickedPos[ImGuiMouseButton_Left] : io.MousePos, pane, effect};
    follow_drag(session, ui, io.MousePos);
}

void turn_wheel(Session& session, const Pane& pane) {
    const ImGuiIO& io = ImGui::GetIO();
    if (SceneSession* scene = with_camera(session); scene != nullptr && io.KeyCtrl)
        return scene->set_camera(dolly(scene->camera(), std::pow(0.87, io.MouseWheel)));
    ImVec2 aim = io.MousePos + ImVec2(0.5F, 0.5F);
    // A lone bad pixel is hard to hit, and each step would double the miss.
    for (const Spot& spot : session.spots(pane.side_at(aim.x))) {
        const ImVec2 at = pane.point(spot.first.x + 0.5, spot.first.y + 0.5);
        if (io.MouseWheel > 0 && needs_marker(spot, pane) &&
            std::hypot(at.x - aim.x, at.y - aim.y) < em(0.7F)) {
            aim = at;
            break;
        }
    }
    session.controls.zoom.scale_about(aim.x * density().x, aim.y * density().y,
                                      std::exp2(io.MouseWheel / 2), pane.shown.room,
                                      pane.shown.a->size());
}

void orbit_about_hovered(SceneSession& session, const UiState& ui) {
    const std::optional<PixelHit> hit = session.canvas.hit_at(ui.hovered_side, *ui.hovered);
    if (!hit || !std::isfinite(hit->t) || hit->t <= 0) return;
    const Job& job = session.picture(ui.hovered_side).shot.job;
    const Vec3d point = point_at(job.camera, job.size, *ui.hovered, hit->t);
    Camera camera = session.camera();
    camera.eye = point - math::normalize(camera.target - camera.eye) * double(hit->t);
    camera.target = point;
    session.set_camera(camera);
}

void split_handle(Controls& controls, const Pane& pane) {
    ImGui::SetCursorScreenPos({pane.split - em(0.4F), pane.room.Min.y});
    const bool is_held = drag_handle("split handle", {em(0.8F), pane.room.GetHeight() + em(1)});
    // Zooming must not carry the line out of reach.
    const float x =
        std::clamp(is_held ? ImGui::GetMousePos().x : pane.split, pane.room.Min.x + em(0.5F),
                   std::max(pane.room.Max.x - em(0.5F), pane.room.Min.x + em(0.5F)));
    if (is_held || x != pane.split)
        controls.split = std::clamp((x - pane.corner.x) / (pane.end.x - pane.corner.x), 0.0F, 1.0F);
}

void hover(Session& session, UiState& ui, const Pane& pane, bool is_clicked) {
    const ImVec2 mouse = ImGui::GetMousePos();
    const ImVec2 at = (mouse + ImVec2(0.5F, 0.5F) - pane.corner) / pane.pixel;
    const Size size = pane.shown.a->size();
    ui.hovered = {std::min(int(at.x), size.width - 1), std::min(int(at.y), size.height - 1)};
    ui.hovered_side = pane.side_at(mouse.x);
    if (is_clicked)
        session.select(aimed_pixel(session, pane, *ui.hovered, ui.hovered_side), ui.hovered_side);
    SceneSession* scene = with_camera(session);
    if (scene != nullptr && session.controls.zoom.is_fitted() &&
        ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left))
        orbit_about_hovered(*scene, ui);
}

}  // namespace

void follow_drag(Session& session, UiState& ui, ImVec2 mouse) {
    if (!ui.drag) return;
    const Pane& pane = ui.drag->pane;
    const ImVec2 moved = mouse - std::exchange(ui.drag->reached, mouse);
    SceneSession* scene = with_camera(session);
    if (moved.x == 0 && moved.y == 0) return;
    if (ui.drag->effect == Drag::Effect::move_picture || scene == nullptr) {
        return session.controls.zoom.pan(moved.x * density().x, moved.y * density().y,
                                         pane.shown.room, pane.shown.a->size());
    }
    const auto [right, down] = moved / (pane.end.y - pane.corner.y);
    scene->set_camera(ui.drag->effect == Drag::Effect::orbit
                          ? orbit(scene->camera(), 4 * right, 4 * down)
                          : pan(scene->camera(), right, down));
}

Pane::Pane(const Presentation& presentation, size_t first_side)
    : shown(presentation), side(first_side) {
    const auto in_window = [](Region region) {
        return ImRect(
            ImVec2(float(region.x), float(region.y)) / density(),
            ImVec2(float(region.x + region.width), float(region.y + region.height)) / density());
    };
    const ImRect whole = in_window(shown.place);
    corner = whole.Min;
    end = whole.Max;
    room = in_window(shown.room);
    pixel = whole.GetSize() / ImVec2(float(shown.a->size().width), float(shown.a->size().height));
    split = float(shown.split_x()) / density().x;
}

std::vector<Pane> panes_of(const Session& session, const UiState& ui) {
    if (!session.picture()) return {};
    const Controls& controls = session.controls;
    const auto pane = [&](size_t side, Region room, Blend blend) {
        const Layer& layer = session.picture(side).layer_of(controls.channel);
        return Pane({&layer, &session.picture(1).layer_of(controls.channel),
                     side == 0 ? session.overlay() : nullptr, blend, session.tone(side),
                     controls.zoom.place(room, layer.size()), room, controls.split},
                    side);
    };
    Region room = stage_region(ui);
    if (session.blend() != Blend::beside)
        return {pane(session.front_side(), room, session.blend())};
    constexpr int gap = 4;
    room.width = std::max(1, (room.width - gap) / 2);
    Region second = room;
    second.x += room.width + gap;
    return {pane(0, room, Blend::single), pane(1, second, Blend::single)};
}

void zoom_to_selection(Session& session, const UiState& ui) {
    if (!session.selection) session.select_next_spot(false);
    if (!session.selection || session.selection->thread || !session.picture()) return;
    const Presentation shown = panes_of(session, ui)[0].shown;
    session.controls.zoom.scale_to(em(6) * density().x, shown.room, shown.a->size());
    session.controls.zoom.centre_on(session.selection->pixel,
                                    session.picture(session.selection->side).size());
}

void stage_panel(Session& session, UiState& ui) {
    const Region stage = stage_region(ui);
    session.viewport = {stage.width, stage.height};
    ui.hovered.reset();
    const std::vector<Pane> panes = panes_of(session, ui);
    if (panes.empty()) return;

    if (panes[0].shown.blend == Blend::split) split_handle(session.controls, panes[0]);
    ImGui::SetCursorPos({0, 0});
    constexpr auto any_button = ImGuiButtonFlags_MouseButtonLeft |
                                ImGuiButtonFlags_MouseButtonRight |
                                ImGuiButtonFlags_MouseButtonMiddle;
    const bool released = ImGui::InvisibleButton("picture", ImGui::GetWindowSize(), any_button);
    name_widget("stage");
    name_area("picture", panes[0].corner, panes[0].end);
    if (panes.size() > 1) name_area("picture B", panes[1].corner, panes[1].end);

    const Pane& pane = ImGui::GetMousePos().x < panes.back().room.Min.x ? panes[0] : panes.back();
    const ImVec2 drag = ImGui::GetMouseDragDelta(ImGuiMouseButton_Left);
    const bool has_dragged = drag.x != 0 || drag.y != 0 || is_panning();
    if (ImGui::IsItemHovered() && ImGui::IsMouseHoveringRect(pane.corner, pane.end) && !has_dragged)
        hover(session, ui, pane, released && ImGui::IsMouseReleased(ImGuiMouseButton_Left));
    if (ui.hovers_middle)
        ui.hovered = {pane.shown.a->size().width / 2, pane.shown.a->size().height / 2};
    hold_drag(session, ui, pane);
    if (ImGui::IsItemHovered() && ImGui::GetIO().MouseWheel != 0) turn_wheel(session, pane);
}

}  // namespace nancast::viewer
