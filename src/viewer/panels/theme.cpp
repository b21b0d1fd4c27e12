#include "viewer/panels/theme.h"

#include <cmath>

#include "base/embedded.h"

namespace nancast {
EmbeddedFiles font_files();
}

namespace nancast::viewer {
namespace {

float line_height = 0;

void add_font(std::string_view name, float pixels) {
    // Latin, Greek and Cyrillic, for paths and comments; punctuation, arrows and shapes.
    static constexpr ImWchar ranges[] = {0x20,   0x17f,  0x391,  0x45f,  0x2010, 0x2026, 0x2190,
                                         0x2195, 0x25a0, 0x25cf, 0xfffd, 0xfffd, 0};
    const std::string_view bytes = embedded_contents(font_files(), name);
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.OversampleH = 2;
    config.RasterizerMultiply = 1.15F;
    ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(bytes.data()), int(bytes.size()),
                                               std::round(pixels), &config, ranges);
}

void set_colors(ImGuiStyle& style) {
    const auto set = [&](std::initializer_list<ImGuiCol> slots, ImU32 color) {
        for (const ImGuiCol slot : slots)
            style.Colors[slot] = ImGui::ColorConvertU32ToFloat4(color);
    };
    set({ImGuiCol_Text}, ink::text);
    set({ImGuiCol_TextDisabled}, ink::dim);
    set({ImGuiCol_WindowBg, ImGuiCol_Tab}, IM_COL32(39, 43, 52, 255));
    set({ImGuiCol_PopupBg}, IM_COL32(33, 37, 45, 255));
    set({ImGuiCol_MenuBarBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive}, IM_COL32(22, 24, 30, 255));
    set({ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_TableBorderLight},
        IM_COL32(68, 74, 90, 255));
    set({ImGuiCol_FrameBg, ImGuiCol_Button}, IM_COL32(58, 64, 78, 255));
    set({ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered,
         ImGuiCol_TabHovered, ImGuiCol_FrameBgActive},
        IM_COL32(76, 85, 105, 255));
    set({ImGuiCol_Header}, IM_COL32(44, 66, 108, 255));
    set({ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_TabActive, ImGuiCol_PlotHistogram,
         ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive},
        ink::accent);
    set({ImGuiCol_CheckMark}, ink::link);
    set({ImGuiCol_ScrollbarBg, ImGuiCol_TableHeaderBg}, 0);
    set({ImGuiCol_ModalWindowDimBg}, IM_COL32(0, 0, 0, 140));
}

}  // namespace

void apply_theme(float scale, float density) {
    ImGuiIO& io = ImGui::GetIO();
    io.Fonts->Clear();
    add_font("DejaVuSans.ttf", 16 * scale * density);
    add_font("DejaVuSans-Bold.ttf", 16 * scale * density);
    add_font("DejaVuSansMono.ttf", 14 * scale * density);
    io.FontGlobalScale = 1 / density;
    line_height = std::round(16 * scale * density) / density;

    ImGuiStyle style;
    style.WindowPadding = {12, 10};
    style.FramePadding = {8, 4};
    style.ItemSpacing = {8, 6};
    style.ItemInnerSpacing = {6, 4};
    style.CellPadding = {4, 2};
    style.ScrollbarSize = 11;
    style.WindowBorderSize = 0;
    style.FrameRounding = style.GrabRounding = style.ChildRounding = style.PopupRounding = 4;
    style.ScaleAllSizes(scale);
    set_colors(style);
    ImGui::GetStyle() = style;
}

ImFont* font(Face face) {
    return ImGui::GetIO().Fonts->Fonts[int(face)];
}

float em(float lines) {
    return std::round(lines * line_height);
}

}  // namespace nancast::viewer
