#include <algorithm>
#include <cmath>
#include <utility>

#include "viewer/panels/panels.h"

namespace nancast::viewer {
namespace {

bool begin_tab(const char* label, bool brings_forward) {
    const bool shown =
        ImGui::BeginTabItem(label, nullptr, brings_forward ? ImGuiTabItemFlags_SetSelected : 0);
    name_widget(label);
    return shown;
}

void controls_sidebar(Session& session, UiState& ui) {
    scene_panel(session, ui);
    ImGui::Spacing();
    if (!ImGui::BeginTabBar("controls")) return;
    if (begin_tab("Variants", false)) {
        variants_panel(session);
        ImGui::EndTabItem();
    }
    if (begin_tab("Display", std::exchange(ui.wants_display_tab, false))) {
        display_panel(session, ui);
        ImGui::EndTabItem();
    }
    ImGui::EndTabBar();
}

void findings_divider(UiState& ui, const Bounds& bounds) {
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    begin_fixed("divider", bounds, ImGuiWindowFlags_NoScrollbar);
    ImGui::PopStyleVar();
    ImGui::InvisibleButton("divider", ImGui::GetWindowSize());
    name_widget("divider");
    if (ImGui::IsItemHovered() || ImGui::IsItemActive())
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
        const float width = ImGui::GetIO().DisplaySize.x;
        ui.findings_width =
            std::clamp(width - ImGui::GetMousePos().x, em(14), std::max(em(14), width / 2)) / em(1);
    }
    ImGui::End();
}

}  // namespace

void draw_panels(Session& session, UiState& ui) {
    widget_places().clear();
    const ImVec2 window = ImGui::GetIO().DisplaySize;
    const float top = em(2.5F);
    const float bottom = window.y - em(1.625F);
    // The sidebars give way before the picture has less than a quarter of the window.
    const float room = ui.sidebars ? 0.75F * window.x : 0;
    const float left = std::floor(std::min(em(20), room / 2));
    const float right = window.x - std::floor(std::min(em(ui.findings_width), room - left));
    ui.stage = {left, top, right, bottom};

    ImGui::PushStyleColor(ImGuiCol_WindowBg, ImGui::GetStyleColorVec4(ImGuiCol_MenuBarBg));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.75F), em(0.5F)});
    begin_fixed("menu", {0, 0, window.x, top},
                ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
    menu_bar(session, ui);
    ImGui::End();
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.75F), em(0.3F)});
    begin_fixed("status", {0, bottom, window.x, window.y},
                ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
    status_bar(session);
    ImGui::End();
    ImGui::PopStyleVar(2);
    ImGui::PopStyleColor();

    if (ui.sidebars) {
        begin_fixed("controls", {0, top, left, bottom});
        controls_sidebar(session, ui);
        ImGui::End();
        findings_divider(ui, {right, top, right + em(0.3F), bottom});
        begin_fixed("findings", {right + em(0.3F), top, window.x, bottom});
        messages_panel(session, ui);
        findings_panel(session);
        explanation_panel(session, ui);
        ImGui::End();
    }
    stage_panel(session, ui);
    help_panel(ui);
    ui.dialog.draw();
}

}  // namespace nancast::viewer
