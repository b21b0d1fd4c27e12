#include "viewer/panels/widgets.h"

#include <fmt/core.h>

#include <algorithm>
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

std::map<std::string, Bounds>& widget_places() {
    static std::map<std::string, Bounds> places;
    return places;
}

void name_area(std::string_view name, ImVec2 from, ImVec2 to) {
    widget_places()[std::string(name)] = {from.x, from.y, to.x, to.y};
}

void name_widget(std::string_view name) {
    if (ImGui::IsItemVisible()) name_area(name, ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
}

void text(std::string_view words, ImU32 color, Face face) {
    if (words.empty()) words = " ";
    ImGui::PushFont(font(face));
    ImGui::PushStyleColor(ImGuiCol_Text, color);
    ImGui::TextUnformatted(words.data(), words.data() + words.size());
    ImGui::PopStyleColor();
    ImGui::PopFont();
}

void paragraph(std::string_view words, ImU32 color, Face face) {
    // Dear ImGui would also break a line at the dot of a number or a file name.
    std::string lines(words);
    ImGui::PushFont(font(face));
    const float room = ImGui::GetContentRegionAvail().x - 1;
    size_t start = 0, last_space = 0;
    for (size_t i = 0; i <= lines.size(); ++i) {
        const bool ends_line = i == lines.size() || lines[i] == '\n';
        if (!ends_line && lines[i] != ' ') continue;
        if (last_space > start && ImGui::CalcTextSize(&lines[start], &lines[i]).x > room) {
            lines[last_space] = '\n';
            start = last_space + 1;
        }
        last_space = i;
        if (ends_line) start = i + 1;
    }
    ImGui::PopFont();
    ImGui::PushTextWrapPos(0);
    text(lines, color, face);
    ImGui::PopTextWrapPos();
}

void heading(std::string_view words) {
    if (ImGui::GetCursorPosY() > em(1.5F)) ImGui::Dummy({0, em(0.2F)});
    text(words, ink::text, Face::bold);
}

void right_aligned(const std::string& words, ImU32 color) {
    const float spare = ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(words.c_str()).x;
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + spare);
    text(words, color);
}

void tooltip(std::string_view words) {
    if (ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled)) show_tooltip(words);
}

void show_tooltip(std::string_view words) {
    if (words.empty() || ImGui::IsAnyMouseDown()) return;
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 1);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, em(0.6F, 0.5F));
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(em(24));
    text(words);
    name_widget("tooltip");
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
    ImGui::PopStyleVar(2);
}

bool button(const std::string& label, float width, std::string_view name) {
    const std::string id(name.empty() ? label : name);
    ImGui::PushID(id.c_str());
    const bool pressed = ImGui::Button(label.c_str(), {width, 0});
    ImGui::PopID();
    name_widget(id);
    return pressed;
}

bool choice_button(const std::string& label, bool chosen, float width) {
    if (chosen) {
        ImGui::PushStyleColor(ImGuiCol_Button, ink::accent);
        ImGui::PushStyleColor(ImGuiCol_ButtonHovered, ink::accent);
    }
    const bool pressed = button(label, width);
    if (chosen) ImGui::PopStyleColor(2);
    return pressed;
}

bool drag_handle(const char* name, ImVec2 size) {
    ImGui::InvisibleButton(name, size);
    name_widget(name);
    if (ImGui::IsItemHovered() || ImGui::IsItemActive())
        ImGui::SetMouseCursor(size.x < size.y ? ImGuiMouseCursor_ResizeEW
                                              : ImGuiMouseCursor_ResizeNS);
    return ImGui::IsItemActive();
}

bool checkbox(const char* label, bool& value, std::string_view help) {
    const bool has_changed = ImGui::Checkbox(label, &value);
    name_widget(label);
    tooltip(help);
    return has_changed;
}

bool begin_combo(const std::string& name, const std::string& current) {
    const bool is_open =
        ImGui::BeginCombo(("##" + name).c_str(), current.c_str(), ImGuiComboFlags_HeightLarge);
    if (!is_open) name_widget(name);
    return is_open;
}

bool combo_item(const std::string& label, bool chosen) {
    const bool pressed = ImGui::Selectable(label.c_str(), chosen);
    name_widget("item " + label);
    return pressed;
}

void row_label(std::string_view label, float width, ImU32 color) {
    const float start = ImGui::GetCursorPosX();
    text(label, color);
    ImGui::SameLine();
    ImGui::SetCursorPosX(start + em(width));
}

void field(std::string_view label, float width) {
    ImGui::AlignTextToFramePadding();
    row_label(label, width);
    ImGui::SetNextItemWidth(-FLT_MIN);
}

float share_of_line(int count) {
    const float gaps = ImGui::GetStyle().ItemSpacing.x * float(count - 1);
    return std::floor((ImGui::GetContentRegionAvail().x - gaps) / float(count));
}

void same_line_if_room(const std::string& label) {
    ImGui::SameLine();
    const float width = ImGui::CalcTextSize(label.c_str()).x + 2 * ImGui::GetStyle().FramePadding.x;
    if (width > ImGui::GetContentRegionAvail().x) ImGui::NewLine();
}

void begin_well(const char* name, ImGuiWindowFlags flags) {
    const float height = std::max(ImGui::GetContentRegionAvail().y, em(3));
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, em(0.2F)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, em(0.4F, 0.3F));
    ImGui::PushStyleColor(ImGuiCol_ChildBg, ink::well);
    ImGui::BeginChild(name, {0, height}, true, flags);
}

void end_well() {
    ImGui::EndChild();
    ImGui::PopStyleColor();
    ImGui::PopStyleVar(2);
}

void visible_rows(size_t count, const std::function<void(size_t)>& draw_row) {
    ImGuiListClipper clipper;
    clipper.Begin(int(count), ImGui::GetTextLineHeightWithSpacing());
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) draw_row(size_t(i));
    }
}

void swatch(ImVec2 at, ImU32 color) {
    ImGui::GetWindowDrawList()->AddRectFilled(at + em(0, 0.125F), at + em(0.75F, 0.875F), color, 2);
}

void outlined_line(ImDrawList& canvas, ImVec2 from, ImVec2 to, ImU32 color) {
    // Dear ImGui moves a line's ends by this much.
    const ImVec2 shift{0.5F, 0.5F};
    canvas.AddLine(from - shift, to - shift, ink::outline, em(0.25F));
    canvas.AddLine(from - shift, to - shift, color, em(0.12F));
}

void plate_text(ImDrawList& canvas, ImVec2 at, ImVec2 pivot, const std::string& words, ImU32 color,
                float wrap_width) {
    const ImVec2 margin = em(0.5F, 0.3F);
    const ImVec2 size = ImGui::CalcTextSize(words.c_str(), nullptr, false, wrap_width) + margin * 2;
    const ImVec2 from{std::floor(at.x - pivot.x * size.x), std::floor(at.y - pivot.y * size.y)};
    canvas.AddRectFilled(from, from + size, ink::plate, em(0.25F));
    canvas.AddText(nullptr, 0, from + margin, color, words.c_str(), nullptr, wrap_width);
}

bool begin_modal(const char* name, bool open, float width) {
    if (open && !ImGui::IsPopupOpen(name)) ImGui::OpenPopup(name);
    // No fading in: the viewer draws only a few frames after each event.
    if (open) ImGui::GetCurrentContext()->DimBgRatio = 1;
    const ImVec2 window = ImGui::GetIO().DisplaySize;
    const float fitted = std::min(em(width), window.x);
    ImGui::SetNextWindowPos(window / 2, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSizeConstraints({fitted, 0}, {fitted, window.y});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, em(0.4F));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, em(1.2F, 1));
    const bool shown = ImGui::BeginPopupModal(
        name, nullptr,
        ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::PopStyleVar(2);
    if (shown && !open) {
        ImGui::CloseCurrentPopup();
        ImGui::EndPopup();
    }
    return shown && open;
}

std::string duration_text(double milliseconds) {
    if (milliseconds >= 1000) return fmt::format("{:.1f} s", milliseconds / 1000);
    return fmt::format("{:.{}f} ms", milliseconds, milliseconds < 10 ? 2 : 0);
}

std::string tail_that_fits(std::string words, float width) {
    const auto fits = [&](const std::string& line) {
        return ImGui::CalcTextSize(line.c_str()).x <= width;
    };
    if (fits(words)) return words;
    const auto continues = [](char byte) { return (static_cast<unsigned char>(byte) >> 6) == 2; };
    while (!words.empty() && (continues(words.front()) || !fits("…" + words))) words.erase(0, 1);
    return "…" + words;
}

}  // namespace nancast::viewer
