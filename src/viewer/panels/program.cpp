// A program's run: its launches, their buffers, and its output.
#include <algorithm>

#include "base/text.h"
#include "raydebug/frames.h"
#include "viewer/panels/panels.h"
#include "viewer/program/program_session.h"

namespace nancast::viewer {
namespace {

void buffer_field(ProgramSession& session, const LaunchView& view) {
    const auto choose = [&](const std::string& name, const std::string& remark) {
        // The name is the user's text, and so is kept out of the label.
        const ImVec2 at = ImGui::GetCursorScreenPos();
        const std::string words = name + remark;
        ImGui::PushID(name.c_str());
        if (ImGui::Selectable("", name == view.choice.buffer, 0,
                              {ImGui::CalcTextSize(words.c_str()).x, 0}))
            session.choice = {session.launch(), name, session.choice.is_before};
        ImGui::PopID();
        name_widget("buffer " + name);
        ImGui::GetWindowDrawList()->AddText(at, ink::text, words.c_str());
    };
    field("Buffer", 3.5F);
    if (!begin_combo("buffer", view.choice.buffer)) return;
    for (const ListedBuffer& buffer : view.buffers) {
        choose(buffer.name, fmt::format(": {} bytes{}", with_commas(buffer.bytes),
                                        buffer.is_written ? ", written" : ""));
    }
    choose(BufferChoice::threads, "");
    ImGui::EndCombo();
}

void launch_row(ProgramSession& session, const program::ListedLaunch& launch) {
    U32 flags = 0;
    std::vector<std::string> headlines;
    for (const Finding& finding : session.view()->analysis.diagnosis.findings) {
        if (!finding.thread || finding.thread->launch != launch.number) continue;
        flags |= flag_of(finding.symptom);
        headlines.push_back(headline(finding));
    }
    const bool is_watched = launch.reason.empty();
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float width = ImGui::GetContentRegionAvail().x;
    ImGui::PushID(int(launch.number));
    if (ImGui::Selectable("", launch.number == session.launch()) && is_watched)
        session.show_launch(launch.number);
    ImGui::PopID();
    name_widget(fmt::format("launch {}", launch.number));
    tooltip(!is_watched ? fmt::format("{} was not checked: {}", launch.kernel, launch.reason)
            : !headlines.empty() ? "First seen in this launch:\n" + join(headlines, "\n")
            : launch.is_captured ? ""
                                 : "To show this launch, the program runs again, with no input.");

    const std::string remark = !is_watched         ? "unchecked"
                               : headlines.empty() ? ""
                                                   : counted(headlines.size(), "finding");
    const float remark_width = ImGui::CalcTextSize(remark.c_str()).x;
    const std::string number = std::to_string(launch.number);
    const float indent = std::max(em(1.5F), ImGui::CalcTextSize(number.c_str()).x + em(0.5F));
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddText(at, ink::dim, number.c_str());
    canvas.AddText(at + ImVec2(indent, 0), is_watched ? ink::text : ink::dim,
                   tail_that_fits(launch.kernel, width - indent - remark_width - em(0.3F)).c_str());
    canvas.AddText(at + ImVec2(width - remark_width, 0),
                   is_watched ? ink_of_flags(flags) : ink::dim, remark.c_str());
}

void launch_list(ProgramSession& session, UiState& ui) {
    const std::vector<program::ListedLaunch>& launches = session.run()->launches;
    const uint64_t all = session.run()->run.journal.launches;
    if (launches.size() < all)
        text(fmt::format("{} of {} are listed", with_commas(launches.size()), with_commas(all)),
             ink::dim);
    begin_well("launches", 0);
    const float row = ImGui::GetTextLineHeightWithSpacing();
    if (std::exchange(ui.listed_launch, session.launch()) != session.launch()) {
        const auto index = std::ranges::lower_bound(launches, session.launch().value(), {},
                                                    &program::ListedLaunch::number) -
                           launches.begin();
        const float y = row * float(index);
        if (y < ImGui::GetScrollY() || y + 2 * row > ImGui::GetScrollY() + ImGui::GetWindowHeight())
            ImGui::SetScrollY(y - ImGui::GetWindowHeight() / 2);
    }
    visible_rows(launches.size(), [&](size_t i) { launch_row(session, launches[i]); });
    end_well();
}

}  // namespace

void program_panel(ProgramSession& session) {
    if (const std::shared_ptr<ViewedRun>& run = session.run()) {
        const std::string_view summary = run->summary;
        paragraph(summary.substr(0, summary.find('\n')),
                  run->run.end.succeeded() ? ink::text : ink::error);
        name_widget("summary");
    }
    if (session.is_capture()) return;
    if (session.is_running()) {
        if (button("Stop", -FLT_MIN)) session.interrupt();
        tooltip("As Ctrl-C does: what the program has launched by then is shown");
    } else {
        if (button("Run again", -FLT_MIN)) session.reload();
        tooltip("It also runs again whenever you save one of its sources (Ctrl+R)");
    }
}

void launches_panel(ProgramSession& session, UiState& ui) {
    if (!session.view()) return;
    const LaunchView& view = *session.view();
    paragraph(fmt::format("Launch {}: {}", view.choice.launch.value(), view.shape), ink::dim);
    buffer_field(session, view);
    const float width = share_of_line(3);
    for (const bool is_before : {true, false}) {
        if (choice_button(is_before ? "before" : "after", session.choice.is_before == is_before,
                          width))
            session.choice.is_before = is_before;
        tooltip("The buffer as the launch found it, or as it left it (B)");
        ImGui::SameLine();
    }
    Show& show = session.controls.show;
    if (choice_button("origins", show == Show::origin, width))
        show = show == Show::origin ? Show::shaded : Show::origin;
    tooltip("Gives each pixel the colour of its finding");
    launch_list(session, ui);
}

void output_panel(const ProgramSession& session) {
    const std::vector<std::string>& output = session.output[0].lines;
    const std::vector<std::string>& errors = session.output[1].lines;
    begin_well("output", ImGuiWindowFlags_HorizontalScrollbar);
    const bool is_at_end = ImGui::GetScrollY() >= ImGui::GetScrollMaxY();
    ImGui::PushFont(font(Face::mono));
    if (output.empty() && errors.empty())
        text("No output yet. What a program has not flushed is lost if it crashes.", ink::dim);
    visible_rows(output.size() + errors.size(), [&](size_t i) {
        const bool is_error = i >= output.size();
        text(is_error ? errors[i - output.size()] : output[i], is_error ? ink::warning : ink::text,
             Face::mono);
    });
    ImGui::PopFont();
    if (is_at_end) ImGui::SetScrollHereY(1);
    end_well();
}

}  // namespace nancast::viewer
