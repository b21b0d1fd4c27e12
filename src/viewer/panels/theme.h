#pragma once

#include <imgui.h>
#include <imgui_internal.h>  // Older releases keep ImVec2's operators here.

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

}  // namespace nancast::viewer
