// The keys, and the help that lists them.
#include <algorithm>
#include <utility>

#include "raycast/request/options.h"
#include "viewer/gl/window.h"
#include "viewer/panels/panels.h"
#include "viewer/program/program_session.h"
#include "viewer/scene/scene_session.h"

namespace nancast::viewer {
namespace {

void step_selection(Session& session, int dx, int dy) {
    if (!session.selection || session.selection->thread) return;
    const Size size = session.picture(session.selection->side).size();
    const PixelPosition from = session.selection->pixel;
    session.select(
        {std::clamp(from.x + dx, 0, size.width - 1), std::clamp(from.y + dy, 0, size.height - 1)},
        session.selection->side);
}

/// Starts a comparison with the variant most likely to differ, or ends one.
void toggle_comparison(Controls& controls) {
    const Variant likeliest = parse_variant(controls.variant.debug ? "default" : "debug");
    controls.against = controls.against ? std::nullopt : std::optional(likeliest);
}

void compare_by(Session& session, Blend blend) {
    if (!session.controls.against && session.last_analysis() != nullptr)
        toggle_comparison(session.controls);
    session.controls.blend = blend;
}

void step_preset(Session& session) {
    Variant& variant = session.controls.variant;
    const std::vector<Preset> all = presets_for(session);
    const auto next = std::ranges::find(all, variant, &Preset::variant) - all.begin() + 1;
    variant = all[next < std::ssize(all) ? size_t(next) : 0].variant;
}

void step_channel(Session& session) {
    Channel& channel = session.controls.channel;
    channel = Channel((int(channel) + 1) % (int(session.picture().last_channel()) + 1));
}

// clang-format off
void press_scene_key(SceneSession& session, UiState& ui, char32_t pressed) {
    if (pressed >= '1' && pressed < '1' + show_names().size()) {
        session.controls.show = Show(pressed - '1');
        ui.tabs_to_raise.insert("Display");
    }
    if (pressed == 'f' || pressed == 'r') session.controls.zoom = {};
    switch (pressed) {
        case 'f': if (session.has_camera()) session.frame_mesh(); break;
        case 'r': if (session.has_camera()) session.reset_camera(); break;
        case key::control('o'): ask_for_mesh(session, ui); break;
        case key::control('k'): ask_for_kernel(session, ui); break;
        default: break;
    }
}

void press_program_key(ProgramSession& session, char32_t pressed) {
    switch (pressed) {
        case '[': case ']': session.step_launch(pressed == '['); break;
        case 'b': session.choice.is_before = !session.choice.is_before; break;
        default: break;
    }
}
// clang-format on

using HelpRow = std::pair<const char*, const char*>;

void help_section(const char* title, std::initializer_list<HelpRow> rows) {
    heading(title);
    for (const auto& [keys, meaning] : rows) {
        row_label(keys, 7, ink::link);
        paragraph(meaning);
    }
}

}  // namespace

void press_key(Session& session, UiState& ui, char32_t pressed) {
    Controls& controls = session.controls;
    if (ui.dialog.is_open()) {
        if (pressed == key::escape) ui.dialog.close();
        return;
    }
    if (ImGui::GetIO().WantTextInput) return;
    if (auto* scene = session.as<SceneSession>()) press_scene_key(*scene, ui, pressed);
    if (auto* program = session.as<ProgramSession>()) press_program_key(*program, pressed);
    // clang-format off
    switch (pressed) {
        case '?': case key::f1: ui.help = !ui.help; break;
        case key::escape: if (!std::exchange(ui.help, false)) session.deselect(); break;
        case 'n': case 'N': session.select_next_spot(pressed == 'N'); break;
        case key::left: step_selection(session, -1, 0); break;
        case key::right: step_selection(session, 1, 0); break;
        case key::up: step_selection(session, 0, -1); break;
        case key::down: step_selection(session, 0, 1); break;
        case '.': zoom_to_selection(session, ui); break;
        case 'a': controls.zoom = {}; break;
        case 'v': step_preset(session); break;
        case 'c': toggle_comparison(controls); break;
        case 's': compare_by(session, Blend::split); break;
        case 'd': compare_by(session, Blend::difference); break;
        case 'y': compare_by(session, Blend::beside); break;
        case ' ':
            controls.flipped = controls.blend != Blend::single || !controls.flipped;
            compare_by(session, Blend::single);
            break;
        case 'h': controls.highlight = !controls.highlight; break;
        case 'x': controls.show_hidden = !controls.show_hidden; break;
        case 'g': controls.show_negative = !controls.show_negative; break;
        case 'o': controls.show_outliers = !controls.show_outliers; break;
        case 'k': step_channel(session); ui.tabs_to_raise.insert("Values"); break;
        case 't': controls.wants_fitted_range = true; ui.tabs_to_raise.insert("Values"); break;
        case 'm': controls.markers = !controls.markers; break;
        case 'z': ui.magnifier = !ui.magnifier; break;
        case 'p': ui.sizes.fold_or_unfold(); store_sizes(session, ui); break;
        case '+': case '=': controls.exposure = std::min(controls.exposure + 0.5F, most_stops); break;
        case '-': controls.exposure = std::max(controls.exposure - 0.5F, -most_stops); break;
        case '0': controls.reset_range(); break;
        case key::control('r'): session.reload(); break;
        case key::control('q'): ui.wants_quit = true; break;
        default: run_export(session, ui, pressed); break;
    }
    // clang-format on
}

void help_panel(UiState& ui) {
    if (!begin_modal("help", ui.help, 54)) return;
    paragraph(
        "Drop a mesh or a .cu file on the window. Switch variants until NaN shows in magenta, "
        "click it to get the line, and save a fix: the picture follows the file.");
    ImGui::Separator();
    if (ImGui::BeginTable("keys", 2, ImGuiTableFlags_SizingStretchSame)) {
        ImGui::TableNextColumn();
        help_section("Picture", {{"Wheel", "Zoom; then a drag pans"},
                                 {".  A", "Zoom to the selected pixel; fit"},
                                 {"Click", "Explain the pixel"},
                                 {"N, Shift+N", "Next and previous highlight"},
                                 {"Arrows, Esc", "Explain a neighbour; close"}});
        help_section("Camera", {{"Drag", "Orbit; with Ctrl while zoomed"},
                                {"Right drag", "Pan; or middle drag, or Shift"},
                                {"Ctrl+wheel", "Move closer"},
                                {"Double click", "Orbit about that point"},
                                {"F, R", "Frame the mesh; the first view"}});
        help_section("Variants", {{"V, C", "Next preset; compare two"},
                                  {"S, Y, D", "Split, side by side, difference"},
                                  {"Space", "Flip between A and B"}});
        help_section("Programs",
                     {{"[  ]", "Previous and next launch"}, {"B", "Before the launch, or after"}});
        ImGui::TableNextColumn();
        help_section("Display", {{"1 to 9", "Choose the view"},
                                 {"K", "Next channel"},
                                 {"T, 0", "Fit the range; reset it"},
                                 {"+, -", "Exposure"},
                                 {"H, X", "NaN and Inf; hidden NaNs"},
                                 {"G, O", "Negative values; outliers"},
                                 {"M, Z", "Markers; magnifier"},
                                 {"P", "Fold the panels"}});
        help_section("Files", {{"Ctrl+O, K", "Open a mesh; a kernel"},
                               {"Ctrl+R", "Reload"},
                               {"Ctrl+S", "Save a PNG"},
                               {"Ctrl+E", "Export a reproducer"},
                               {"Ctrl+C", "Copy the render command"},
                               {"Ctrl+T", "Add to a suite; save a capture"},
                               {"Ctrl+Q", "Quit"}});
        ImGui::EndTable();
    }
    ImGui::Spacing();
    if (button("Close", em(6), "close help")) ui.help = false;
    ImGui::EndPopup();
}

}  // namespace nancast::viewer
