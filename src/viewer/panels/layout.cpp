// Where each panel goes.
#include <algorithm>
#include <cmath>
#include <utility>

#include "viewer/images/image_session.h"
#include "viewer/panels/panels.h"
#include "viewer/program/program_session.h"
#include "viewer/scene/scene_session.h"

namespace nancast::viewer {
namespace {

using Body = std::function<void()>;

constexpr ImGuiWindowFlags unscrolled =
    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

void fixed_window(const char* name, const Bounds& bounds, ImVec2 padding, ImGuiWindowFlags flags,
                  const Body& body) {
    ImGui::SetNextWindowPos({bounds[0], bounds[1]});
    ImGui::SetNextWindowSize({bounds[2] - bounds[0], bounds[3] - bounds[1]});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
    ImGui::Begin(name, nullptr,
                 flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                     ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBringToFrontOnFocus |
                     ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleVar();
    body();
    ImGui::End();
    ImGui::PopStyleVar();
}

void tab(UiState& ui, const char* label, const Body& body) {
    const bool is_raised = ui.tabs_to_raise.erase(label) > 0;
    const bool shown =
        ImGui::BeginTabItem(label, nullptr, is_raised ? ImGuiTabItemFlags_SetSelected : 0);
    name_widget(label);
    if (!shown) return;
    body();
    ImGui::EndTabItem();
}

void controls_sidebar(Session& session, UiState& ui) {
    auto* scene = session.as<SceneSession>();
    auto* program = session.as<ProgramSession>();
    auto* images = session.as<ImageSession>();
    if (scene != nullptr) scene_panel(*scene, ui);
    if (program != nullptr) program_panel(*program);
    if (images != nullptr) {
        images_panel(*images, ui);
        findings_panel(session, ui);
    }
    ImGui::Spacing();
    // Three tabs fit a narrow panel only with less padding.
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding,
                        em(ImGui::GetWindowWidth() < em(16) ? 0.15F : 0.5F, 0.25F));
    const bool has_tabs = ImGui::BeginTabBar("controls");
    ImGui::PopStyleVar();
    if (!has_tabs) return;
    if (program != nullptr) tab(ui, "Launches", [&] { launches_panel(*program, ui); });
    if (scene != nullptr || (program != nullptr && !program->is_capture()))
        tab(ui, "Variants", [&] { variants_panel(session); });
    if (scene != nullptr) tab(ui, "Display", [&] { display_panel(*scene, ui); });
    tab(ui, "Values", [&] { values_panel(session, ui); });
    ImGui::EndTabBar();
}

void bottom_panel(Session& session, UiState& ui) {
    const auto* program = session.as<ProgramSession>();
    if (program == nullptr || program->is_capture()) return source_panel(session, ui);
    const bool has_selection = session.selection.has_value();
    if (!std::exchange(ui.had_selection, has_selection) && has_selection)
        ui.tabs_to_raise.insert("Source");
    if (!ImGui::BeginTabBar("bottom")) return;
    tab(ui, "Output", [&] { output_panel(*program); });
    tab(ui, "Source", [&] { source_panel(session, ui); });
    ImGui::EndTabBar();
}

constexpr float divider_ems = 0.3F, least_panel_ems = 6;

/// `reach` is how large the panel would be with its divider under the mouse. True once the divider
/// is let go.
bool divider(const char* name, const Bounds& bounds, PanelSize& size, float reach, float most) {
    bool is_let_go = false;
    fixed_window(name, bounds, {}, unscrolled, [&] {
        const bool is_held = drag_handle(name, ImGui::GetWindowSize());
        is_let_go = ImGui::IsItemDeactivated();
        tooltip("Drag to resize the panel; double-click to fold or unfold it");
        if (is_held && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
            size.is_folded = !size.is_folded;
        } else if (is_held && ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
            size.is_folded = reach < em(least_panel_ems) / 2;
            if (!size.is_folded)
                size.ems = std::max(std::min(reach, most) / em(1), least_panel_ems);
        }
    });
    return is_let_go;
}

}  // namespace

void store_sizes(Session& session, const UiState& ui) {
    try {
        ui.sizes.store();
    } catch (const Error& error) {
        session.tell(fmt::format("The panels can't be remembered: {}", error.what()), true);
    }
}

void draw_panels(Session& session, UiState& ui) {
    widget_places().clear();
    session.controls.shows_statistics = false;
    const ImVec2 window = ImGui::GetIO().DisplaySize;
    const float top = em(2.5F), bottom = window.y - em(1.625F), bar = em(divider_ems);
    PanelSizes& sizes = ui.sizes;
    const bool has_code = session.as<ImageSession>() == nullptr;

    // The panels give way before the picture has less than a third of the window each way.
    const auto wanted = [](const PanelSize& size) {
        return size.is_folded ? 0 : em(std::max(size.ems, least_panel_ems));
    };
    const float room = window.x * 2 / 3, findings = has_code ? wanted(sizes.findings) : 0,
                both = wanted(sizes.controls) + findings;
    const float left =
        std::floor(wanted(sizes.controls) * std::min(1.0F, room / std::max(both, 1.0F)));
    const float right = window.x - std::floor(std::min(findings, room - left));
    const float tallest = (bottom - top) * 2 / 3;
    const float lower = bottom - std::floor(std::min(wanted(sizes.source), tallest));
    // Under a narrow picture the source would not be legible, so there it spans the window.
    const bool is_source_wide = has_code && right - left < em(30);
    const float sides_end = is_source_wide ? lower - bar : bottom;
    const float source_left = is_source_wide ? 0 : left + bar;
    const float source_right = is_source_wide ? window.x : right - bar;
    ui.stage = {left + bar, top, right - bar, has_code ? lower - bar : bottom};

    ImGui::PushStyleColor(ImGuiCol_WindowBg, ImGui::GetStyleColorVec4(ImGuiCol_MenuBarBg));
    fixed_window("menu", {0, 0, window.x, top}, em(0.75F, 0.5F), unscrolled,
                 [&] { menu_bar(session, ui); });
    fixed_window("status", {0, bottom, window.x, window.y}, em(0.75F, 0.3F), unscrolled,
                 [&] { status_bar(session); });
    ImGui::PopStyleColor();

    const ImVec2 mouse = ImGui::GetMousePos();
    ImGui::PushStyleColor(ImGuiCol_WindowBg, ImGui::GetStyleColorVec4(ImGuiCol_FrameBg));
    bool has_resized = divider("controls divider", {left, top, left + bar, sides_end},
                               sizes.controls, mouse.x, room - (window.x - right));
    if (has_code) {
        has_resized |= divider("divider", {right - bar, top, right, sides_end}, sizes.findings,
                               window.x - mouse.x, room - left);
        has_resized |= divider("source divider", {source_left, lower - bar, source_right, lower},
                               sizes.source, bottom - mouse.y, tallest);
    }
    ImGui::PopStyleColor();
    if (has_resized) store_sizes(session, ui);

    const auto panel = [](const char* name, const Bounds& bounds, const Body& body) {
        if (bounds[2] <= bounds[0] || bounds[3] <= bounds[1]) return;
        name_area(fmt::format("{} panel", name), {bounds[0], bounds[1]}, {bounds[2], bounds[3]});
        fixed_window(name, bounds, ImGui::GetStyle().WindowPadding, 0, body);
    };
    panel("controls", {0, top, left, sides_end}, [&] { controls_sidebar(session, ui); });
    panel("findings", {right, top, window.x, sides_end}, [&] {
        findings_panel(session, ui);
        explanation_panel(session, ui);
    });
    if (has_code)
        panel("source", {source_left, lower, source_right, bottom},
              [&] { bottom_panel(session, ui); });
    fixed_window("stage", ui.stage, {}, unscrolled | ImGuiWindowFlags_NoBackground,
                 [&] { stage_panel(session, ui); });
    help_panel(ui);
    ui.dialog.draw();
}

}  // namespace nancast::viewer
