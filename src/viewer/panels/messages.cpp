// Errors, warnings and notes, above the findings.
#include "base/text.h"
#include "viewer/panels/panels.h"

namespace nancast::viewer {
namespace {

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
    const bool has_stopped = session.canvas.failure(0) || session.canvas.failure(1);
    paragraph(has_stopped              ? "The kernel stopped"
              : session.picture().shot ? "Not loaded; this is the last good picture"
                                       : "Not loaded",
              ink::error, Face::bold);
    error_text(error);
    if (button("Copy", 0, "copy error")) ImGui::SetClipboardText(error.c_str());
    ImGui::SameLine();
    if (button(session.loader.has_given_up() ? "Dismiss" : "Try again", 0, "reload"))
        session.loader.reload();
}

void fault_message(const Session& session, UiState& ui) {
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

}  // namespace

void messages_panel(Session& session, UiState& ui) {
    if (!session.gpu_fault.empty())
        callout(ink::warning, "fault", [&] { fault_message(session, ui); });
    const std::string error = session.error();
    if (!error.empty()) callout(ink::error, "error", [&] { error_message(session, error); });
    if (const Shot& shot = session.canvas.attempt(0)) setup_notes(shot, session.analyser.last());
}

}  // namespace nancast::viewer
