// The selected pixel's source, with each line's values beside it.
#include <algorithm>

#include "base/text.h"
#include "viewer/panels/panels.h"

namespace nancast::viewer {
namespace {

using LinksByLine = std::map<uint32_t, std::vector<const Link*>>;

/// A line may have run many times. Where it is in a finding's chain, that run's values are shown.
LinksByLine values_in(const Explanation& explanation, const std::string& file) {
    const auto of = [&](const std::vector<Link>& links) {
        LinksByLine found;
        for (const Link& link : links) {
            const CodeLine* place = line_of(link);
            if (link.result && place != nullptr && place->file == file)
                found[place->line].push_back(&link);
        }
        return found;
    };
    LinksByLine values;
    for (const Finding& finding : explanation.findings) values.merge(of(finding.chain));
    if (explanation.story) values.merge(of(explanation.story->values));
    return values;
}

/// In their own column, which starts at `left`. The last ones stay if not all fit.
void line_values(size_t number, const std::vector<const Link*>& links, float left, float y) {
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    const ImVec2 end{ImGui::GetCurrentWindow()->InnerClipRect.Max.x,
                     y + ImGui::GetTextLineHeight()};
    float x = end.x;
    const auto put = [&](const std::string& words, ImU32 color) {
        x -= ImGui::CalcTextSize(words.c_str()).x + em(0.7F);
        if (x > left) canvas.AddText({x, y}, color, words.c_str());
    };
    std::vector<std::string> formulas;
    for (auto link = links.rbegin(); link != links.rend(); ++link) {
        formulas.insert(formulas.begin(), formula(**link) + " " + circumstances(**link));
        put(decimals({&*(*link)->result, 1}), ink_of_number(*(*link)->result, ink::good));
    }
    if (const std::vector<LoopTurn>& turns = links.back()->turns; !turns.empty())
        put(fmt::format("{}turn {}:", links.front()->turns == turns ? "" : "up to ",
                        turns.back().number),
            ink::dim);
    name_area(fmt::format("values of line {}", number), {left, y}, end);
    if (ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect({left, y}, end))
        show_tooltip(join(formulas, "\n"));
}

void source_line(size_t number, std::string_view line, bool is_marked) {
    if (is_marked) {
        const ImVec2 from{ImGui::GetWindowPos().x, ImGui::GetCursorScreenPos().y - 1};
        const ImVec2 size{ImGui::GetWindowWidth(), ImGui::GetTextLineHeightWithSpacing()};
        ImGui::GetWindowDrawList()->AddRectFilled(from, from + size, IM_COL32(255, 0, 255, 56));
    }
    text(fmt::format("{:>3}", number), is_marked ? ink::nan : ink::dim, Face::mono);
    if (is_marked) name_widget("marked line");
    ImGui::SameLine(0, em(0.7F));
    const size_t comment = std::min(line.find("//"), line.size());
    if (comment > 0 || line.empty()) text(line.substr(0, comment), ink::text, Face::mono);
    if (comment > 0 && comment < line.size()) ImGui::SameLine(0, 0);
    if (comment < line.size()) text(line.substr(comment), ink::dim, Face::mono);
}

/// The one that was clicked, else the first finding's, else the last that has a value.
const CodeLine* line_to_mark(const Explanation& explanation, const UiState& ui) {
    if (ui.marked_line) return &*ui.marked_line;
    if (!explanation.findings.empty()) return &explanation.findings[0].where;
    const bool has_values = explanation.story && !explanation.story->values.empty();
    return has_values ? line_of(explanation.story->values.back()) : nullptr;
}

}  // namespace

void source_panel(const Session& session, UiState& ui) {
    const std::optional<Inspected>& inspected = session.inspected;
    const CodeLine* marked = inspected ? line_to_mark(inspected->explanation, ui) : nullptr;
    if (marked == nullptr || marked->file.empty()) {
        ui.scrolled_to.clear();
        return paragraph(inspected
                             ? "No line of your own code gave this pixel a value."
                             : "Click a pixel to see its source, with the values on each line.",
                         ink::dim);
    }
    text(short_place(*marked), ink::link);
    tooltip(marked->file);
    if (!marked->function.empty()) {
        ImGui::SameLine();
        text("in " + marked->function, ink::dim);
    }
    const auto source = inspected->sources.find(marked->file);
    if (source == inspected->sources.end() || marked->line == 0 ||
        marked->line > source->second.size())
        return paragraph(marked->text, ink::text, Face::mono);

    const std::vector<std::string>& lines = source->second;
    const LinksByLine values = values_in(inspected->explanation, marked->file);
    const bool is_of_fault = ui.marked_line || !inspected->explanation.findings.empty();
    ImGui::PushFont(font(Face::mono));
    begin_well("source", ImGuiWindowFlags_HorizontalScrollbar);
    const std::string place = fmt::format("{}:{}", marked->file, marked->line);
    // How far it can scroll is known only from its second frame on.
    if (std::exchange(ui.scrolled_to, place) != place || ImGui::IsWindowAppearing())
        ui.frames_to_scroll = 2;
    if (ui.frames_to_scroll > 0) {
        --ui.frames_to_scroll;
        ImGui::SetScrollY(ImGui::GetTextLineHeightWithSpacing() * float(marked->line) -
                          ImGui::GetWindowHeight() * 0.6F);
        ImGui::SetScrollX(0);
    }
    const ImRect seen = ImGui::GetCurrentWindow()->InnerClipRect;
    const ImVec2 text_end{seen.Max.x - (values.empty() ? 0 : std::min(em(12), seen.GetWidth() / 2)),
                          seen.Max.y};
    ImGui::GetWindowDrawList()->AddLine({text_end.x, seen.Min.y}, text_end,
                                        ImGui::GetColorU32(ImGuiCol_Border));
    visible_rows(lines.size(), [&](size_t i) {
        const float y = ImGui::GetCursorScreenPos().y;
        ImGui::PushClipRect(seen.Min, text_end, true);
        source_line(i + 1, lines[i], is_of_fault && i + 1 == marked->line);
        // The end of any line can be scrolled out from under the values.
        ImGui::SameLine();
        ImGui::Dummy({seen.Max.x - text_end.x, 0});
        ImGui::PopClipRect();
        if (const auto found = values.find(uint32_t(i + 1)); found != values.end())
            line_values(i + 1, found->second, text_end.x, y);
    });
    end_well();
    ImGui::PopFont();
}

}  // namespace nancast::viewer
