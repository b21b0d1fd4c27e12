// Where the picture goes, and what the mouse does there.
#include <algorithm>
#include <cmath>
#include <utility>

#include "viewer/orbit.h"
#include "viewer/panels/panels.h"

namespace nancast::viewer {
namespace {

Region stage_region(const UiState& ui) {
    const ImVec2 density = ImGui::GetIO().DisplayFramebufferScale;
    const auto [left, top, right, bottom] = ui.stage;
    return {int(left * density.x), int(top * density.y),
            std::max(1, int((right - left) * density.x)),
            std::max(1, int((bottom - top) * density.y))};
}

float split_x(const Session& session, const Placement& place) {
    return std::round(
        place.point(session.controls.split * float(session.picture().layer.size().width), 0).x);
}

bool is_split(const Session& session) {
    return session.is_comparing() && session.controls.compare_mode == CompareMode::split;
}

/// A click just beside a lone bad pixel selects that pixel.
PixelPosition aimed_pixel(const Session& session, const Placement& place, PixelPosition clicked,
                          size_t side) {
    const Layer& layer = session.picture(side).layer;
    if (!layer.finished() ||
        (layer.pixels.read({clicked.x, clicked.y, 1, 1}).pixels[0].flags & flag::trouble) != 0)
        return clicked;
    float nearest = em(0.7F);
    const ImVec2 mouse = ImGui::GetMousePos();
    for (const Spot& spot : side == 0 ? session.spots() : session.picture(side).spots) {
        if (!needs_marker(spot, place) || place.pixel.x > 4) continue;
        const ImVec2 at = place.point(spot.first.x + 0.5, spot.first.y + 0.5);
        const float distance = std::hypot(at.x - mouse.x, at.y - mouse.y);
        if (distance >= nearest) continue;
        nearest = distance;
        clicked = spot.first;
    }
    return clicked;
}

void hold_drag(Session& session, UiState& ui, float height) {
    const ImGuiIO& io = ImGui::GetIO();
    const bool orbits = ImGui::IsMouseDragging(ImGuiMouseButton_Left);
    const bool pans =
        ImGui::IsMouseDown(ImGuiMouseButton_Right) || ImGui::IsMouseDown(ImGuiMouseButton_Middle);
    if (!ImGui::IsItemActive() || !(orbits || pans)) return ui.drag.reset();
    const bool begins = !ui.drag;
    const ImVec2 pressed_at = orbits ? io.MouseClickedPos[ImGuiMouseButton_Left] : io.MousePos;
    ui.drag = {begins ? pressed_at : ui.drag->reached, height, pans || io.KeyShift};
    if (begins) follow_drag(session, ui, io.MousePos);
}

void move_camera(Session& session, const UiState& ui) {
    const ImGuiIO& io = ImGui::GetIO();
    Camera camera = session.camera();
    if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
        session.set_camera(dolly(camera, std::pow(0.87, io.MouseWheel)));
    } else if (ui.hovered && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
        const std::optional<PixelHit> hit = session.canvas.hit_at(ui.hovered_side, *ui.hovered);
        if (!hit || !std::isfinite(hit->t) || hit->t <= 0) return;
        const Job& job = session.picture(ui.hovered_side).shot.job;
        const Vec3d point = point_at(job.camera, job.size, *ui.hovered, hit->t);
        camera.eye = point - math::normalize(camera.target - camera.eye) * double(hit->t);
        camera.target = point;
        session.set_camera(camera);
    }
}

void split_handle(Session& session, const Placement& place) {
    const Size size = session.picture().layer.size();
    const ImVec2 end = place.point(size.width, size.height);
    ImGui::SetCursorScreenPos({split_x(session, place) - em(0.4F), place.corner.y});
    ImGui::InvisibleButton("split", {em(0.8F), std::max(1.0F, end.y - place.corner.y)});
    name_widget("split handle");
    if (ImGui::IsItemHovered() || ImGui::IsItemActive())
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (ImGui::IsItemActive()) {
        session.controls.split = std::clamp(
            (ImGui::GetMousePos().x - place.corner.x) / (end.x - place.corner.x), 0.0F, 1.0F);
    }
}

void take_mouse(Session& session, UiState& ui) {
    const Placement place = place_picture(session, ui);
    const Size size = session.picture().layer.size();
    if (is_split(session)) split_handle(session, place);
    ImGui::SetCursorPos({0, 0});
    const bool released = ImGui::InvisibleButton("picture", ImGui::GetWindowSize(),
                                                 ImGuiButtonFlags_MouseButtonLeft |
                                                     ImGuiButtonFlags_MouseButtonRight |
                                                     ImGuiButtonFlags_MouseButtonMiddle);
    const ImVec2 end = place.point(size.width, size.height);
    widget_places()["picture"] = {place.corner.x, place.corner.y, end.x, end.y};

    const ImVec2 mouse = ImGui::GetMousePos();
    const ImVec2 drag = ImGui::GetMouseDragDelta(ImGuiMouseButton_Left);
    const bool has_dragged = drag.x != 0 || drag.y != 0 ||
                             ImGui::IsMouseDown(ImGuiMouseButton_Right) ||
                             ImGui::IsMouseDown(ImGuiMouseButton_Middle);
    if (ImGui::IsItemHovered() && ImGui::IsMouseHoveringRect(place.corner, end) && !has_dragged) {
        ui.hovered = {
            std::min(int((mouse.x + 0.5F - place.corner.x) / place.pixel.x), size.width - 1),
            std::min(int((mouse.y + 0.5F - place.corner.y) / place.pixel.y), size.height - 1)};
        ui.hovered_side =
            is_split(session) ? mouse.x >= split_x(session, place) : session.front_side();
        if (released && ImGui::IsMouseReleased(ImGuiMouseButton_Left)) {
            session.select(aimed_pixel(session, place, *ui.hovered, ui.hovered_side),
                           ui.hovered_side);
        }
    }
    hold_drag(session, ui, end.y - place.corner.y);
    if (session.has_camera()) move_camera(session, ui);
}

}  // namespace

void follow_drag(Session& session, UiState& ui, ImVec2 mouse) {
    if (!ui.drag || !session.has_camera()) return;
    const ImVec2 from = std::exchange(ui.drag->reached, mouse);
    const double right = (mouse.x - from.x) / ui.drag->picture_height;
    const double down = (mouse.y - from.y) / ui.drag->picture_height;
    if (right == 0 && down == 0) return;
    const Camera camera = session.camera();
    session.set_camera(ui.drag->pans ? pan(camera, right, down)
                                     : orbit(camera, 4 * right, 4 * down));
}

Placement place_picture(const Session& session, const UiState& ui) {
    const Region stage = stage_region(ui);
    const Size size = session.picture().layer.size();
    double zoom = std::min(double(stage.width) / size.width, double(stage.height) / size.height);
    // Whole multiples keep pixels square and equal.
    if (zoom > 1) zoom = std::floor(zoom);
    const int width = std::max(1, int(std::lround(size.width * zoom)));
    // A list of rays is one pixel high, and would be too thin to see.
    const int height = size.height == 1 ? std::max(1, stage.height / 8)
                                        : std::max(1, int(std::lround(size.height * zoom)));
    const Region region{stage.x + (stage.width - width) / 2, stage.y + (stage.height - height) / 2,
                        width, height};
    const ImVec2 density = ImGui::GetIO().DisplayFramebufferScale;
    return {region,
            {float(region.x) / density.x, float(region.y) / density.y},
            {float(width) / float(size.width) / density.x,
             float(height) / float(size.height) / density.y}};
}

Presentation presentation_of(const Session& session, const UiState& ui) {
    const Controls& controls = session.controls;
    const Placement place = place_picture(session, ui);
    const Show show = session.picture().shot.job.show;
    const Analysis* analysis = session.current_analysis();
    Presentation shown;
    shown.a = &session.picture(0).layer;
    shown.b = &session.picture(1).layer;
    shown.place = place.framebuffer;
    shown.split = controls.split;
    shown.look = {show, controls.highlight, std::exp2(controls.exposure)};
    if (analysis != nullptr && analysis->marks.size == shown.a->size() &&
        (controls.show_hidden || show == Show::origin)) {
        shown.overlay = &session.analyser.marks();
    }
    if (!session.is_comparing()) return shown;
    if (controls.compare_mode == CompareMode::split) shown.blend = Blend::split;
    if (controls.compare_mode == CompareMode::difference) shown.blend = Blend::difference;
    if (session.front_side() == 1) {
        shown.a = shown.b;
        shown.overlay = nullptr;
    }
    return shown;
}

void stage_panel(Session& session, UiState& ui) {
    const Region stage = stage_region(ui);
    session.viewport = {stage.width, stage.height};
    ui.hovered.reset();
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    begin_fixed("stage", ui.stage,
                ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollbar |
                    ImGuiWindowFlags_NoScrollWithMouse);
    ImGui::PopStyleVar();
    if (session.picture().shot) take_mouse(session, ui);
    ImGui::End();
}

}  // namespace nancast::viewer
