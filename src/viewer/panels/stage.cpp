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

Region picture_region(Region stage, Size size) {
    double zoom = std::min(double(stage.width) / size.width, double(stage.height) / size.height);
    // Whole multiples keep pixels square and equal.
    if (zoom > 1) zoom = std::floor(zoom);
    const int width = std::max(1, int(std::lround(size.width * zoom)));
    // A list of rays is one pixel high, and would be too thin to see.
    const int height = size.height == 1 ? std::max(1, stage.height / 8)
                                        : std::max(1, int(std::lround(size.height * zoom)));
    return {stage.x + (stage.width - width) / 2, stage.y + (stage.height - height) / 2, width,
            height};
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
    for (const Spot& spot : session.spots(side)) {
        if (!needs_marker(spot, place) || place.pixel.x > 4) continue;
        const ImVec2 at = place.point(spot.first.x + 0.5, spot.first.y + 0.5);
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

void hold_drag(Session& session, UiState& ui, float height) {
    const ImGuiIO& io = ImGui::GetIO();
    const bool orbits = ImGui::IsMouseDragging(ImGuiMouseButton_Left);
    const bool pans = is_panning();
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

void split_handle(Controls& controls, const Placement& place) {
    const ImVec2 size = place.end - place.corner;
    ImGui::SetCursorScreenPos({place.split - em(0.4F), place.corner.y});
    if (drag_handle("split handle", {em(0.8F), std::max(1.0F, size.y)}))
        controls.split = std::clamp((ImGui::GetMousePos().x - place.corner.x) / size.x, 0.0F, 1.0F);
}

}  // namespace

void follow_drag(Session& session, UiState& ui, ImVec2 mouse) {
    if (!ui.drag || !session.has_camera()) return;
    const auto [right, down] =
        (mouse - std::exchange(ui.drag->reached, mouse)) / ui.drag->picture_height;
    if (right == 0 && down == 0) return;
    const Camera camera = session.camera();
    session.set_camera(ui.drag->pans ? pan(camera, right, down)
                                     : orbit(camera, 4 * right, 4 * down));
}

Placement::Placement(const Presentation& shown) {
    const ImVec2 density = ImGui::GetIO().DisplayFramebufferScale;
    const ImVec2 extent(float(shown.place.width), float(shown.place.height));
    corner = ImVec2(float(shown.place.x), float(shown.place.y)) / density;
    end = corner + extent / density;
    pixel = extent / ImVec2(float(shown.a->size().width), float(shown.a->size().height)) / density;
    split = float(shown.split_x()) / density.x;
}

Presentation presentation_of(const Session& session, const UiState& ui) {
    const Controls& controls = session.controls;
    const Show show = session.picture().shot.job.show;
    const Analysis* analysis = session.current_analysis();
    Presentation shown;
    shown.a = &session.picture(0).layer;
    shown.b = &session.picture(1).layer;
    shown.place = picture_region(stage_region(ui), shown.a->size());
    shown.split = controls.split;
    shown.look = {show, controls.highlight, std::exp2(controls.exposure)};
    if (analysis != nullptr && analysis->marks.size == shown.a->size() &&
        (controls.show_hidden || show == Show::origin)) {
        shown.overlay = &session.analyser.marks();
    }
    if (session.is_comparing()) shown.blend = controls.blend;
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
    if (!session.picture().shot) return;

    const Presentation shown = presentation_of(session, ui);
    const Placement place(shown);
    const Size size = shown.a->size();
    if (shown.blend == Blend::split) split_handle(session.controls, place);
    ImGui::SetCursorPos({0, 0});
    constexpr auto any_button = ImGuiButtonFlags_MouseButtonLeft |
                                ImGuiButtonFlags_MouseButtonRight |
                                ImGuiButtonFlags_MouseButtonMiddle;
    const bool released = ImGui::InvisibleButton("picture", ImGui::GetWindowSize(), any_button);
    name_area("picture", place.corner, place.end);

    const ImVec2 mouse = ImGui::GetMousePos();
    const ImVec2 drag = ImGui::GetMouseDragDelta(ImGuiMouseButton_Left);
    const bool has_dragged = drag.x != 0 || drag.y != 0 || is_panning();
    if (ImGui::IsItemHovered() && ImGui::IsMouseHoveringRect(place.corner, place.end) &&
        !has_dragged) {
        const ImVec2 at = (mouse + ImVec2(0.5F, 0.5F) - place.corner) / place.pixel;
        ui.hovered = {std::min(int(at.x), size.width - 1), std::min(int(at.y), size.height - 1)};
        ui.hovered_side =
            shown.blend == Blend::split ? mouse.x >= place.split : session.front_side();
        if (released && ImGui::IsMouseReleased(ImGuiMouseButton_Left)) {
            session.select(aimed_pixel(session, place, *ui.hovered, ui.hovered_side),
                           ui.hovered_side);
        }
    }
    hold_drag(session, ui, place.end.y - place.corner.y);
    if (session.has_camera()) move_camera(session, ui);
}

}  // namespace nancast::viewer
