#include <algorithm>

#include "base/text.h"
#include "viewer/panels/panels.h"

namespace nancast::viewer {
namespace {

constexpr size_t source_rows = 9;

void source_line(size_t number, std::string_view line, bool is_marked) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    if (is_marked) {
        const float left = ImGui::GetWindowPos().x;
        ImDrawList& canvas = *ImGui::GetWindowDrawList();
        canvas.AddRectFilled(
            {left, at.y - 1},
            {left + ImGui::GetWindowWidth(), at.y + ImGui::GetTextLineHeightWithSpacing() - 1},
            IM_COL32(255, 0, 255, 56));
    }
    text(fmt::format("{:>3}", number), is_marked ? ink::nan : ink::dim, Face::mono);
    ImGui::SameLine(0, em(0.7F));
    const size_t comment = std::min(line.find("//"), line.size());
    if (comment > 0 || line.empty()) text(line.substr(0, comment), ink::text, Face::mono);
    if (comment > 0 && comment < line.size()) ImGui::SameLine(0, 0);
    if (comment < line.size()) text(line.substr(comment), ink::dim, Face::mono);
    if (!is_marked) return;
    name_widget("marked line");
    tooltip(trim(line));
}

}  // namespace

void source_panel(const Inspected& inspected, const CodeLine& marked, UiState& ui) {
    if (marked.file.empty()) return;
    text(short_place(marked), ink::link);
    tooltip(marked.file);
    if (!marked.function.empty()) {
        ImGui::SameLine();
        text("in " + marked.function, ink::dim);
    }
    const auto source = inspected.sources.find(marked.file);
    if (source == inspected.sources.end() || marked.line == 0 ||
        marked.line > source->second.size()) {
        if (!marked.text.empty()) paragraph(marked.text, ink::text, Face::mono);
        return;
    }

    const std::vector<std::string>& lines = source->second;
    ImGui::PushFont(font(Face::mono));
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, em(0.15F)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.3F), em(0.3F)});
    ImGui::PushStyleColor(ImGuiCol_ChildBg, ink::well);
    const float row = ImGui::GetTextLineHeightWithSpacing();
    const float height = row * float(std::min(lines.size(), source_rows)) + em(0.6F) +
                         ImGui::GetStyle().ScrollbarSize;
    ImGui::BeginChild("source", {0, height}, true, ImGuiWindowFlags_HorizontalScrollbar);
    const std::string place = fmt::format("{}:{}", marked.file, marked.line);
    if (ui.scrolled_to != place || ImGui::IsWindowAppearing()) {
        ui.scrolled_to = place;
        ImGui::SetScrollY(row * std::max(0.0F, float(marked.line) - float(source_rows + 1) / 2));
        ImGui::SetScrollX(0);
    }
    ImGuiListClipper clipper;
    clipper.Begin(int(lines.size()), row);
    while (clipper.Step()) {
        for (auto i = size_t(clipper.DisplayStart); i < size_t(clipper.DisplayEnd); ++i)
            source_line(i + 1, lines[i], i + 1 == marked.line);
    }
    ImGui::EndChild();
    ImGui::PopStyleColor();
    ImGui::PopStyleVar(2);
    const std::string& line = lines[marked.line - 1];
    const bool is_cut = ImGui::CalcTextSize(line.c_str()).x + em(3.5F) > ImGui::GetItemRectSize().x;
    ImGui::PopFont();
    ImGui::Spacing();
    if (is_cut) paragraph(trim(line), ink::text, Face::mono);
}

}  // namespace nancast::viewer
