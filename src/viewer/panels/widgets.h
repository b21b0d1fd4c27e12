// The colours, fonts and small pieces that the panels share. None takes a format: a user's % or ##
// stays text.
#pragma once

#include <imgui.h>
#include <imgui_internal.h>  // Older releases keep ImVec2's operators here.

#include <array>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "image/image.h"

namespace nancast::viewer {

/// Magenta and cyan mean NaN and Inf, and nothing else in the window.
namespace ink {
constexpr ImU32 text = IM_COL32(226, 229, 235, 255);
constexpr ImU32 dim = IM_COL32(158, 165, 179, 255);
constexpr ImU32 accent = IM_COL32(58, 110, 200, 255);
constexpr ImU32 link = IM_COL32(128, 176, 255, 255);
constexpr ImU32 good = IM_COL32(112, 204, 140, 255);
constexpr ImU32 warning = IM_COL32(240, 196, 92, 255);
constexpr ImU32 error = IM_COL32(255, 118, 108, 255);
constexpr ImU32 nan = IM_COL32(255, 96, 255, 255);
constexpr ImU32 inf = IM_COL32(0, 232, 240, 255);
constexpr ImU32 hidden = IM_COL32(255, 152, 32, 255);
constexpr ImU32 outline = IM_COL32(0, 0, 0, 200);  ///< Round what lies over the picture.
constexpr ImU32 well = IM_COL32(19, 21, 26, 255);
constexpr ImU32 plate = IM_COL32(19, 21, 26, 224);  ///< Under text that lies over the picture.
}  // namespace ink

constexpr Rgb8 backdrop_color{14, 15, 18};

enum class Face { plain, bold, mono };

/// Builds the fonts and the style. `density` is framebuffer pixels for each of the window's.
void apply_theme(float scale, float density);

ImFont* font(Face face);

/// A length in lines of text, so that layouts follow the scale.
float em(float lines);
inline ImVec2 em(float x, float y) {
    return {em(x), em(y)};
}

inline ImU32 ink_of(Rgb8 color) {
    return IM_COL32(color.r, color.g, color.b, 255);
}

/// Left, top, right and bottom, in the window.
using Bounds = std::array<float, 4>;

/// The named widgets that this frame shows, for `--state`.
std::map<std::string, Bounds>& widget_places();
void name_area(std::string_view name, ImVec2 from, ImVec2 to);

/// Names the last widget.
void name_widget(std::string_view name);

void text(std::string_view words, ImU32 color = ink::text, Face face = Face::plain);
void paragraph(std::string_view words, ImU32 color = ink::text, Face face = Face::plain);
void heading(std::string_view words);
void right_aligned(const std::string& words, ImU32 color);

/// For the last widget.
void tooltip(std::string_view words);
/// At the mouse, whatever lies under it.
void show_tooltip(std::string_view words);

/// Named by its label, unless `name` is given. A width of 0 fits the label.
bool button(const std::string& label, float width = 0, std::string_view name = {});

/// A button that is highlighted while it is the chosen one of its row.
bool choice_button(const std::string& label, bool chosen, float width = 0);

/// An unseen strip that is dragged across its length. True while it is held.
bool drag_handle(const char* name, ImVec2 size);

bool checkbox(const char* label, bool& value, std::string_view help);

/// If it returns true, add the items and pair it with `ImGui::EndCombo`.
bool begin_combo(const std::string& name, const std::string& current);
bool combo_item(const std::string& label, bool chosen);

/// A label, and then room on the line for what it describes, `width` ems from its start.
void row_label(std::string_view label, float width, ImU32 color = ink::dim);

/// A label, and then room for one widget that fills the line.
void field(std::string_view label, float width = 5.5F);

/// The width of each of `count` widgets that share a line.
float share_of_line(int count);

/// Stays on the line if a button with this label fits there.
void same_line_if_room(const std::string& label);

/// A dark area for rows of text, which scrolls, and fills the rest of the panel.
void begin_well(const char* name, ImGuiWindowFlags flags);
void end_well();

/// Calls `draw_row` for those of `count` rows, each one line high, that are in view.
void visible_rows(size_t count, const std::function<void(size_t)>& draw_row);

/// A coloured square on the line of text that starts at `at`.
void swatch(ImVec2 at, ImU32 color);

/// A line that shows on any picture.
void outlined_line(ImDrawList& canvas, ImVec2 from, ImVec2 to, ImU32 color);

/// Text on a dark plate, with the plate's `pivot` (0 to 1 each way) at `at`.
void plate_text(ImDrawList& canvas, ImVec2 at, ImVec2 pivot, const std::string& words,
                ImU32 color = ink::text, float wrap_width = 0);

/// Begins a centred dialog while `open`. If it returns true, pair it with `ImGui::EndPopup`.
bool begin_modal(const char* name, bool open, float width);

/// "0.42 ms", "130 ms", "2.1 s".
std::string duration_text(double milliseconds);

/// The end of `words`, with an ellipsis in place of what doesn't fit.
std::string tail_that_fits(std::string words, float width);

}  // namespace nancast::viewer
