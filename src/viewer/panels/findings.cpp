#include <algorithm>

#include "base/text.h"
#include "viewer/panels/panels.h"

namespace nancast::viewer {
namespace {

constexpr size_t most_findings = 50;

/// True if clicked.
bool count_tile(const char* label, const std::string& figure, ImU32 color, bool is_chosen,
                float width) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    ImGui::PushStyleColor(ImGuiCol_Button, ink::well);
    ImGui::PushID(label);
    const bool pressed = ImGui::Button("", {width, em(3)});
    ImGui::PopID();
    ImGui::PopStyleColor();
    name_widget(fmt::format("count {}", label));
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddText(font(Face::bold), em(1), {at.x + em(0.6F), at.y + em(0.4F)}, color,
                   figure.c_str());
    canvas.AddText({at.x + em(0.6F), at.y + em(1.55F)}, ink::dim, label);
    if (is_chosen)
        canvas.AddRect(at, ImGui::GetItemRectMax(), ink::hidden, ImGui::GetStyle().FrameRounding);
    return pressed;
}

void count_tiles(Session& session) {
    const Picture& picture = session.picture();
    const Analysis* analysis = session.current_analysis();
    const float width = share_of_line(3);
    const auto tile = [&](const char* label, uint64_t count, ImU32 color) {
        const std::string figure =
            (picture.finished() || count == 0 ? "" : "~") + with_commas(count);
        if (count_tile(label, figure, count > 0 ? color : ink::text, false, width))
            session.select_next_spot(false);
        tooltip(fmt::format("Pixels whose colour or hit is {}. Click, or press N, for the next.",
                            label));
        ImGui::SameLine();
    };
    tile("NaN", picture.counts.nan, ink::nan);
    tile("Inf", picture.counts.inf, ink::inf);

    const bool is_known = analysis != nullptr && analysis->error.empty();
    const uint64_t hidden = is_known ? analysis->counts.hidden : 0;
    bool& shown = session.controls.show_hidden;
    if (count_tile("hidden", is_known ? with_commas(hidden) : "…",
                   hidden > 0 ? ink::hidden : ink::text, shown, width))
        shown = !shown;
    tooltip(
        "Pixels where a comparison, min, max or cast swallowed a NaN. "
        "Click, or press X, to show them in orange.");
}

void finding_row(Session& session, const Finding& finding, size_t index) {
    const bool by_origin = session.controls.show == Show::origin;
    const std::string place = short_place(finding.where);
    const std::string size = finding.elements == 0 ? ""
                                                   : counted(finding.elements, "pixel") +
                                                         (finding.hidden ? ", hidden" : "");
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float width = ImGui::GetContentRegionAvail().x;
    const float indent = em(1.25F);
    const float height =
        em(1.15F) + ImGui::CalcTextSize(finding.summary.c_str(), nullptr, false, width - indent).y;

    ImGui::PushID(int(index));
    if (ImGui::Selectable("", false, 0, {0, height}) && finding.pixel) {
        session.select(position_of(*finding.pixel));
        if (finding.hidden) session.controls.show_hidden = true;
    }
    ImGui::PopID();
    name_widget(fmt::format("finding {}", index));
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    const auto faded = [](ImU32 color) { return ImGui::GetColorU32(color); };
    const float size_width = ImGui::CalcTextSize(size.c_str()).x;
    canvas.AddRectFilled(
        {at.x, at.y + em(0.125F)}, {at.x + em(0.75F), at.y + em(0.875F)},
        faded(by_origin ? ink_of(finding.color) : ink_of_flags(flag_of(finding.symptom))), 2);
    canvas.AddText({at.x + indent, at.y}, faded(ink::link),
                   tail_that_fits(place, width - indent - size_width - em(0.5F)).c_str());
    canvas.AddText({at.x + width - size_width, at.y}, faded(ink::dim), size.c_str());
    canvas.AddText(nullptr, 0, {at.x + indent, at.y + em(1.15F)}, faded(ink::text),
                   finding.summary.c_str(), nullptr, width - indent);
}

void first_steps(const Session& session) {
    const Request& wanted = session.loader.wanted();
    if (!wanted.kernel.empty() || !wanted.example.empty()) {
        paragraph("Try another variant or another view: a fault may show in only one.", ink::dim);
        return;
    }
    heading("Where to start");
    for (const char* step :
         {"Pick a real fault from Examples, or drop your own .cu file and mesh on this window.",
          "Switch variants on the left until NaN shows in magenta.",
          "Click the pixel to get its line and its operands.",
          "Fix the line and save: the picture follows."}) {
        ImGui::Bullet();
        paragraph(step, ink::dim);
    }
}

}  // namespace

ImU32 ink_of_flags(U32 flags) {
    if ((flags & flag::nan) != 0) return ink::nan;
    if ((flags & flag::inf) != 0) return ink::inf;
    return (flags & flag::trouble) != 0 ? ink::hidden : ink::error;
}

void findings_panel(Session& session) {
    count_tiles(session);
    const Analysis& analysis = session.analyser.last();
    const bool is_current = session.current_analysis() != nullptr;
    const std::vector<Finding>& findings = analysis.diagnosis.findings;
    const bool was_clean = analysis.shot && findings.empty() && analysis.error.empty() &&
                           (flags_of(session.picture().counts) & flag::trouble) == 0;

    heading("Findings");
    if (!is_current && !was_clean && session.busy()) {
        ImGui::SameLine();
        text("looking…", ink::dim);
    }
    if (is_current && !analysis.error.empty()) paragraph(analysis.error, ink::error);
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, is_current ? 1 : 0.5F);
    if (was_clean) paragraph("No NaN or Inf in this picture.", ink::good);
    // With a pixel open, its explanation needs the room.
    const size_t count = std::min(findings.size(), session.selection ? size_t{3} : most_findings);
    for (size_t i = 0; i < count; ++i) finding_row(session, findings[i], i);
    if (count < findings.size())
        text(fmt::format("and {} more", findings.size() - count), ink::dim);
    if (!session.selection) {
        for (const std::string& note : analysis.diagnosis.notes) paragraph(note, ink::dim);
    }
    ImGui::PopStyleVar();

    responsible_panel(session);
    if (session.selection) return;
    if (was_clean) first_steps(session);
    if (!findings.empty()) paragraph("Click a finding or a pixel for its explanation.", ink::dim);
}

}  // namespace nancast::viewer
