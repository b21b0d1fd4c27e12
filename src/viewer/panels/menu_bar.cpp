#include <algorithm>

#include "raycast/request/examples.h"
#include "viewer/panels/panels.h"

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

struct Export {
    const char* label;
    const char* help;
    void (*run)(Session&, UiState&);
};

constexpr Export exports[] = {
    {"Save PNG", "The picture as it is shown, with no markers (Ctrl+S)", ask_to_save_png},
    {"Export reproducer",
     "One .cu file that needs only nvcc, and shows the selected pixel's fault (Ctrl+E)",
     ask_to_export_reproducer},
    {"Copy command", "The `nancast render` command for this very picture (Ctrl+C)",
     [](Session& session, UiState&) { copy_render_command(session); }},
    {"Add to suite", "Make this view a golden-image test (Ctrl+T)", ask_to_add_test}};

/// Buttons if they fit into `room`, else a menu.
void export_buttons(Session& session, UiState& ui, float room) {
    const ImGuiStyle& style = ImGui::GetStyle();
    for (const Export& each : exports)
        room -= ImGui::CalcTextSize(each.label).x + 2 * style.FramePadding.x + style.ItemSpacing.x;
    const bool is_menu = room < 0;
    if (is_menu) {
        if (button("Export ▾", 0, "Export")) ImGui::OpenPopup("exports");
        ImGui::SetNextWindowPos({ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + em(0.25F)});
        if (!ImGui::BeginPopup("exports")) return;
    }
    for (const Export& each : exports) {
        if (!is_menu && &each != exports) ImGui::SameLine();
        if (is_menu ? ImGui::Selectable(each.label) : button(each.label)) each.run(session, ui);
        name_widget(each.label);
        tooltip(each.help);
    }
    if (is_menu) ImGui::EndPopup();
}

}  // namespace

void menu_bar(Session& session, UiState& ui) {
    ImGui::AlignTextToFramePadding();
    text("nan", ink::nan, Face::bold);
    ImGui::SameLine(0, 0);
    text("cast", ink::text, Face::bold);
    ImGui::SameLine(0, em(1.2F));
    examples_menu(session);
    ImGui::SameLine();
    if (button("Frame mesh") && session.has_camera()) session.frame_mesh();
    tooltip("Bring the whole mesh into view (F)");
    ImGui::SameLine(0, em(1.6F));
    const float help_width = em(5.5F);
    export_buttons(session, ui, ImGui::GetContentRegionAvail().x - help_width);
    ImGui::SameLine();
    const float rest = ImGui::GetContentRegionAvail().x - help_width;
    if (rest > 0) ImGui::SetCursorPosX(ImGui::GetCursorPosX() + rest);
    if (button("Help (F1)", help_width, "Help")) ui.help = true;
}

}  // namespace nancast::viewer
