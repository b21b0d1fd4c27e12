// The counts and the findings, under any errors, warnings and notes.
#include <algorithm>

#include "base/text.h"
#include "viewer/panels/panels.h"
#include "viewer/program/program_session.h"
#include "viewer/scene/scene_session.h"

namespace nancast::viewer {
namespace {

constexpr size_t most_findings = 50;

/// What `body` draws, with a coloured bar at its side.
void callout(ImU32 color, std::string_view name, const std::function<void()>& body) {
    const ImVec2 from = ImGui::GetCursorScreenPos();
    ImGui::Indent(em(0.7F));
    ImGui::BeginGroup();
    body();
    ImGui::EndGroup();
    name_widget(name);
    ImGui::Unindent(em(0.7F));
    ImGui::GetWindowDrawList()->AddRectFilled(from, {from.x + em(0.2F), ImGui::GetItemRectMax().y},
                                              color);
    ImGui::Spacing();
}

/// Shows only the first lines, since a compiler can print far more than a panel has room for.
void error_text(std::string_view message) {
    std::vector<std::string_view> lines = split(message, '\n');
    lines.resize(std::min<size_t>(lines.size(), 14));
    bool has_wrapped = false;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, em(0.15F)});
    for (const std::string_view line : lines) {
        // Under a wrapped line, a caret would point at the wrong place.
        if (trim(line).empty() || (has_wrapped && trim(line) == "^")) continue;
        paragraph(line, ink::text, Face::mono);
        has_wrapped = ImGui::GetItemRectSize().y > em(1.5F);
    }
    ImGui::PopStyleVar();
    ImGui::Spacing();
}

void error_message(Session& session, const std::string& error) {
    const auto* scene = session.as<SceneSession>();
    const bool has_stopped = scene != nullptr && scene->has_stopped();
    paragraph(has_stopped         ? "The kernel stopped"
              : session.picture() ? "Not loaded; this is the last good picture"
                                  : "Not loaded",
              ink::error, Face::bold);
    error_text(error);
    if (button("Copy", 0, "copy error")) ImGui::SetClipboardText(error.c_str());
    ImGui::SameLine();
    if (button(scene != nullptr && scene->loader.has_given_up() ? "Dismiss" : "Try again", 0,
               "reload"))
        session.reload();
}

void fault_message(const SceneSession& session, UiState& ui) {
    paragraph("The GPU is lost; the emulator has taken over", ink::warning, Face::bold);
    // Only the first sentence is shown; the rest is advice for the command line.
    paragraph(session.gpu_fault.substr(0, session.gpu_fault.find(". ")), ink::dim);
    if (choice_button("Back to the GPU", true)) ui.wants_restart = true;
    tooltip("Restarts nancast with this same view. Fix the kernel first, or it will fault again.");
}

void setup_notes(const Shot& shot, const Analysis& analysis) {
    std::vector<std::string> notes = shot.job.notes;
    if (analysis.shot.setup == shot.setup)
        notes.insert(notes.end(), analysis.kernel_notes.begin(), analysis.kernel_notes.end());
    if (const KernelCode* compiled = shot.setup->compiled.get()) {
        constexpr size_t most_warnings = 4;
        for (size_t i = 0; i < std::min(compiled->warnings.size(), most_warnings); ++i) {
            const Diagnostic& warning = compiled->warnings[i];
            callout(ink::warning, "warning", [&] {
                paragraph(fmt::format("{}:{}: {}", Path(warning.file).filename().string(),
                                      warning.line, warning.message),
                          ink::warning);
            });
        }
        if (compiled->warnings.size() > most_warnings)
            notes.push_back(fmt::format("{} more warnings; `nancast render` prints them all",
                                        compiled->warnings.size() - most_warnings));
    }
    for (const std::string& note : notes)
        callout(ink::dim, "note", [&] { paragraph(note, ink::dim); });
}

void messages_section(Session& session, UiState& ui) {
    const auto* scene = session.as<SceneSession>();
    if (scene != nullptr && !scene->gpu_fault.empty())
        callout(ink::warning, "fault", [&] { fault_message(*scene, ui); });
    const std::string error = session.error();
    if (!error.empty()) callout(ink::error, "error", [&] { error_message(session, error); });
    if (scene != nullptr && scene->canvas.attempt(0))
        setup_notes(scene->canvas.attempt(0), scene->analyser.last());
    // After its first line, a run's summary says what was not checked.
    if (const auto* program = session.as<ProgramSession>(); program != nullptr && program->run()) {
        const std::string& summary = program->run()->summary;
        if (const size_t end = summary.find('\n'); end != summary.npos)
            callout(ink::warning, "unchecked",
                    [&] { paragraph(summary.substr(end + 1), ink::dim); });
    }
}

/// True if clicked.
bool count_tile(const char* label, const std::string& figure, ImU32 color, bool is_chosen,
                float width) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    ImGui::PushStyleColor(ImGuiCol_Button, ink::well);
    const bool pressed = ImGui::Button(fmt::format("##{}", label).c_str(), {width, em(3)});
    ImGui::PopStyleColor();
    name_widget(fmt::format("count {}", label));
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddText(font(Face::bold), em(1), at + em(0.6F, 0.4F), color, figure.c_str());
    canvas.AddText(at + em(0.6F, 1.55F), ink::dim, label);
    if (is_chosen)
        canvas.AddRect(at, ImGui::GetItemRectMax(), ink::hidden, ImGui::GetStyle().FrameRounding);
    return pressed;
}

void count_tiles(Session& session) {
    const Picture& picture = session.picture();
    const Analysis* analysis = session.current_analysis();
    const bool is_watched = session.last_analysis() != nullptr;
    const float width = share_of_line(is_watched ? 3 : 2);
    const auto tile = [&](const char* label, uint64_t count, ImU32 color) {
        const std::string figure =
            (picture.finished() || count == 0 ? "" : "~") + with_commas(count);
        if (count_tile(label, figure, count > 0 ? color : ink::text, false, width))
            session.select_next_spot(false);
        tooltip(fmt::format("Pixels that have {}. Click, or press N, for the next.", label));
        ImGui::SameLine();
    };
    tile("NaN", picture.counts.nan, ink::nan);
    tile("Inf", picture.counts.inf, ink::inf);
    if (!is_watched) return ImGui::NewLine();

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
    const std::string size =
        finding.elements == 0
            ? ""
            : counted(finding.elements, session.picture().shot ? "pixel" : "thread") +
                  (finding.hidden ? ", hidden" : "");
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float width = ImGui::GetContentRegionAvail().x;
    const float indent = em(1.25F);
    const float height =
        em(1.15F) + ImGui::CalcTextSize(finding.summary.c_str(), nullptr, false, width - indent).y;

    ImGui::PushID(int(index));
    if (ImGui::Selectable("", false, 0, {0, height})) session.select_finding(finding);
    ImGui::PopID();
    name_widget(fmt::format("finding {}", index));
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    const auto faded = [](ImU32 color) { return ImGui::GetColorU32(color); };
    const float size_width = ImGui::CalcTextSize(size.c_str()).x;
    swatch(at, faded(by_origin ? ink_of(finding.color) : ink_of_flags(flag_of(finding.symptom))));
    canvas.AddText({at.x + indent, at.y}, faded(ink::link),
                   tail_that_fits(place, width - indent - size_width - em(0.5F)).c_str());
    canvas.AddText({at.x + width - size_width, at.y}, faded(ink::dim), size.c_str());
    canvas.AddText(nullptr, 0, {at.x + indent, at.y + em(1.15F)}, faded(ink::text),
                   finding.summary.c_str(), nullptr, width - indent);
}

/// A button for each switch, which flips it.
void switch_buttons(const char* lead, const std::vector<std::string>& names,
                    const Variant& searched, Variant& current) {
    if (names.empty()) return;
    ImGui::PushID(lead);
    ImGui::AlignTextToFramePadding();
    text(lead, ink::dim);
    for (const std::string& name : names) {
        for (const Variant& flip : find_switch(name)->flips_of(searched)) {
            const std::string setting = find_switch(name)->setting_in(flip);
            same_line_if_room(setting);
            if (choice_button(setting, current == flip))
                current = current == flip ? searched : flip;
            tooltip("Click to try it, and again to go back");
        }
    }
    ImGui::PopID();
}

void search_in_progress(Worker& search) {
    ImGui::AlignTextToFramePadding();
    text(search.is_cancelled() ? "Stopping…" : "Flipping each switch in turn…", ink::dim);
    if (search.is_cancelled()) return;
    same_line_if_room("Cancel");
    if (button("Cancel", 0, "cancel search")) search.cancel();
}

void responsible_section(Session& session) {
    if (session.switch_search.busy()) return search_in_progress(session.switch_search);
    if (const std::optional<SwitchEffects>& found = session.switch_effects) {
        if (!found->error.empty()) {
            paragraph(found->error, ink::error);
        } else if (found->responsible.empty()) {
            paragraph("No single switch changes where there is a NaN.", ink::dim);
        }
        Variant& variant = session.controls.variant;
        switch_buttons("Changes the NaNs:", found->responsible, found->searched, variant);
        switch_buttons("Changes values:", found->changes_values, found->searched, variant);
    }
    if (!session.can_search_switches()) return;
    if (button("Which switch is responsible?")) session.search_switches();
    tooltip("Runs this with each switch flipped, as `nancast compare` does");
}

void first_steps(const SceneSession& session) {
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

void findings_panel(Session& session, UiState& ui) {
    messages_section(session, ui);
    count_tiles(session);
    if (session.last_analysis() == nullptr) return;
    const Analysis& analysis = *session.last_analysis();
    const auto* scene = session.as<SceneSession>();
    const bool is_current = session.current_analysis() != nullptr;
    const std::vector<Finding>& findings = analysis.diagnosis.findings;
    const bool was_clean = (analysis.shot || scene == nullptr) && findings.empty() &&
                           analysis.error.empty() &&
                           (flags_of(session.picture().counts) & flag::trouble) == 0;

    heading("Findings");
    if (!is_current && !was_clean && session.busy()) {
        ImGui::SameLine();
        text("looking…", ink::dim);
    }
    if (is_current && !analysis.error.empty()) paragraph(analysis.error, ink::error);
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, is_current ? 1 : 0.5F);
    if (was_clean)
        paragraph(scene != nullptr ? "No NaN or Inf in this picture." : "No findings.", ink::good);
    // With a pixel open, its explanation needs the room.
    const size_t count = std::min(findings.size(), session.selection ? size_t{3} : most_findings);
    for (size_t i = 0; i < count; ++i) finding_row(session, findings[i], i);
    if (count < findings.size())
        text(fmt::format("and {} more", findings.size() - count), ink::dim);
    if (!session.selection) {
        for (const std::string& note : analysis.diagnosis.notes) paragraph(note, ink::dim);
    }
    ImGui::PopStyleVar();

    responsible_section(session);
    if (session.selection) return;
    if (was_clean && scene != nullptr) first_steps(*scene);
    if (!findings.empty()) paragraph("Click a finding or a pixel for its explanation.", ink::dim);
}

}  // namespace nancast::viewer
