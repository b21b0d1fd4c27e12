#include <algorithm>

#include "render/examples.h"
#include "viewer/panels/actions.h"

namespace nancast::viewer {
namespace {

/// Also sets the variant under which the fault shows.
void open_example_fault(Session& session, const Example& example) {
    session.controls.variant = parse_variant(example.variant.empty() ? "default" : example.variant);
    session.open_example(example.name);
}

void examples_menu(Session& session) {
    const bool pressed = button("Examples ▾", 0, "Examples");
    if (pressed) ImGui::OpenPopup("examples");
    const ImVec2 window = ImGui::GetIO().DisplaySize;
    const ImVec2 corner{ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + em(0.25F)};
    const float width = std::min(em(46), window.x - corner.x);
    ImGui::SetNextWindowPos(corner);
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, window.y - corner.y});
    if (!ImGui::BeginPopup("examples")) return;
    const float indent = em(10.5F);
    for (const Example& example : examples()) {
        if (example.is_fixed) continue;
        const float room = ImGui::GetContentRegionAvail().x - indent;
        const float height = ImGui::CalcTextSize(example.summary.c_str(), nullptr, false, room).y;
        const float start = ImGui::GetCursorPosX();
        if (ImGui::Selectable(example.name.c_str(), session.loader.wanted().example == example.name,
                              0, {0, height})) {
            open_example_fault(session, example);
        }
        name_widget(example.name);
        ImGui::SameLine(start + indent);
        paragraph(example.summary, ink::dim);
        ImGui::Spacing();
    }
    ImGui::Separator();
    if (ImGui::Selectable("Back to the demo scene")) session.open_example("");
    name_widget("demo scene");
    ImGui::EndPopup();
}

bool bar_button(const char* label, const char* help, float gap = -1) {
    ImGui::SameLine(0, gap);
    const bool pressed = button(label);
    tooltip(help);
    return pressed;
}

}  // namespace

void menu_bar(Session& session, Desk& desk) {
    ImGui::AlignTextToFramePadding();
    text("nan", ink::nan, Face::bold);
    ImGui::SameLine(0, 0);
    text("cast", ink::text, Face::bold);
    ImGui::SameLine(0, em(1.2F));
    examples_menu(session);
    if (bar_button("Frame mesh", "Bring the whole mesh into view (F)") && session.has_camera())
        session.frame_mesh();
    if (bar_button("Save PNG", "The picture, with no markers (Ctrl+S)", em(1.6F)))
        ask_to_save_png(session, desk);
    if (bar_button(
            "Export reproducer",
            "One .cu file that needs only nvcc, and shows the selected pixel's fault (Ctrl+E)")) {
        ask_to_export_reproducer(session, desk);
    }
    if (bar_button("Copy command", "The `nancast render` command for this very picture (Ctrl+C)"))
        copy_render_command(session);
    if (bar_button("Add to suite", "Make this view a golden-image test (Ctrl+T)"))
        ask_to_add_test(session, desk);
    ImGui::SameLine();
    const float rest = ImGui::GetContentRegionAvail().x - em(5.5F);
    if (rest > 0) ImGui::SetCursorPosX(ImGui::GetCursorPosX() + rest);
    if (button("Help (F1)", em(5.5F), "Help")) desk.help = true;
}

}  // namespace nancast::viewer
