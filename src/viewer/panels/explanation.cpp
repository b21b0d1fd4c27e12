#include <algorithm>

#include "base/text.h"
#include "viewer/panels/panels.h"

namespace nancast::viewer {
namespace {

/// A click on the last widget shows that line in the source.
void link_to_source(const CodeLine& place, UiState& ui) {
    name_widget("step at " + short_place(place));
    if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    if (!ImGui::IsItemClicked()) return;
    ui.marked_line = place;
    ui.tabs_to_raise.insert("Source");
}

void link_row(const Link& link, UiState& ui) {
    if (link.operation.empty() && link.stack.empty()) return paragraph(link.remark, ink::dim);
    const CodeLine* place = line_of(link);
    ImGui::BeginGroup();
    paragraph(formula(link), ink_of_number(link.result.value_or(Number())), Face::mono);
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - em(0.25F));
    ImGui::Indent(em(1));
    if (place != nullptr) text(short_place(*place), ink::link);
    if (place != nullptr && !link.remark.empty()) same_line_if_room(link.remark);
    if (place == nullptr || !link.remark.empty()) paragraph(link.remark, ink::dim);
    for (const CodeLine& caller : link.stack) {
        if (&caller > place && caller.is_users)
            text("called from " + short_place(caller), ink::dim);
    }
    if (const std::string when = circumstances(link); !when.empty()) paragraph(when, ink::dim);
    ImGui::Unindent(em(1));
    ImGui::EndGroup();
    if (place != nullptr) link_to_source(*place, ui);
}

void fact_row(std::string_view label, const std::string& value) {
    row_label(label, 5);
    paragraph(value, ink::text, Face::mono);
}

std::string triple_text(Vec3 v) {
    return fmt::format("{}, {}, {}", v.x, v.y, v.z);
}

void finding_details(const Finding& finding, UiState& ui) {
    fact_row("Cause", std::string(name_of(finding.cause)) + (finding.inferred ? ", inferred" : ""));
    if (finding.sample) fact_row("Sample", std::to_string(*finding.sample));
    if (!finding.variable.empty()) fact_row("Variable", finding.variable);
    const char* label = finding.operands.size() > 1 ? "Operands" : "Operand";
    for (size_t i = 0; i < finding.operands.size(); ++i) {
        const Number& operand = finding.operands[i];
        fact_row(i == 0 ? label : "", fmt::format("{:<15} {}", operand.decimal(),
                                                  operand.is_unwritten ? "" : operand.hex()));
    }
    for (const std::string& note : finding.notes) paragraph(note, ink::dim);
    if (!finding.fix.empty()) paragraph("Fix: " + finding.fix, ink::good);
    if (finding.chain.empty()) return;
    heading("How it came about");
    for (const Link& link : finding.chain) link_row(link, ui);
}

void divergence_section(const Divergence& divergence, UiState& ui) {
    heading("Against " + variant_name(divergence.other));
    if (divergence.earlier)
        paragraph("They differ already in nancast's own " + short_place(*divergence.earlier),
                  ink::dim);
    const auto side = [&](std::optional<Link> link, const std::string& whose) {
        if (!link) return;
        link->remark = whose;
        link_row(*link, ui);
    };
    side(divergence.ours, "here");
    side(divergence.theirs, "in " + variant_name(divergence.other));
    if (!divergence.ours && !divergence.theirs) paragraph("No line's values differ.", ink::dim);
    if (!divergence.is_of_thread) fact_row("Its colour", decimals(divergence.other_color));
}

void pixel_facts_rows(const Inspected& inspected) {
    const PixelFacts facts = inspected.facts();
    if (inspected.shot.job.samples > 1)
        paragraph(
            "The colour is the mean, and the hit is sample 0's. Each camera ray begins a sample.",
            ink::dim);
    fact_row("Colour", triple_text(facts.color));
    if (const int triangle = inspected.triangle(); triangle != no_triangle) {
        const Mesh& mesh = inspected.shot.job.model->mesh();
        const std::string place = mesh.describe(mesh.face_places.at(size_t(triangle)));
        fact_row("Triangle", std::to_string(triangle) + (place.empty() ? "" : ", " + place));
    }
    fact_row("Hit", facts.triangle == no_triangle
                        ? "none"
                        : fmt::format("t {}, u {}, v {}", facts.hit.t, facts.hit.u, facts.hit.v));
    fact_row("Origin", triple_text(facts.ray.origin));
    fact_row("Direction", triple_text(facts.ray.direction));
}

void story_section(const Inspected& inspected, const PixelStory& story, UiState& ui) {
    heading(story.thread ? "The thread" : "The pixel");
    if (!story.thread) pixel_facts_rows(inspected);
    for (auto [label, value] : story.facts.rows) {
        if (!story.thread && !label.starts_with("ray ")) continue;
        label[0] = static_cast<char>(std::toupper(label[0]));
        fact_row(label, value);
    }
    if (!story.printed.empty()) fact_row("printf", std::string(trim(story.printed)));
    if (story.values.empty() || !ImGui::TreeNode("The values on each line")) return;
    for (const Link& link : story.values) link_row(link, ui);
    ImGui::TreePop();
}

void inspected_body(const Inspected& inspected, UiState& ui) {
    const Explanation& explanation = inspected.explanation;
    if (!inspected.error.empty()) return paragraph(inspected.error, ink::error);
    if (explanation.story && explanation.story->thread)
        paragraph("Thread " + thread_position(*explanation.story->thread), ink::dim);
    if (explanation.findings.empty())
        paragraph(inspected.shot ? "No findings in this pixel." : "No findings in this thread.",
                  ink::good);
    for (const Finding& finding : explanation.findings) {
        const bool is_first = &finding == explanation.findings.data();
        if (!is_first) ImGui::Separator();
        paragraph(finding.summary, ink_of_flags(flag_of(finding.symptom)), Face::bold);
        text(short_place(finding.where), ink::link);
        link_to_source(finding.where, ui);
        if (!finding.where.text.empty()) paragraph(trim(finding.where.text), ink::text, Face::mono);
        const std::optional<Thread> own =
            explanation.story ? explanation.story->thread : std::nullopt;
        if (own && finding.thread && thread_position(*own) != thread_position(*finding.thread)) {
            paragraph(fmt::format("The values below are those of its first thread: {} ({}).",
                                  thread_position(*finding.thread), finding.kernel),
                      ink::warning);
        }
        finding_details(finding, ui);
    }
    if (explanation.divergence) divergence_section(*explanation.divergence, ui);
    if (explanation.story) story_section(inspected, *explanation.story, ui);
    for (const std::string& note : explanation.notes) paragraph(note, ink::dim);
}

}  // namespace

const CodeLine* line_of(const Link& link) {
    for (const CodeLine& place : link.stack) {
        if (place.is_users) return &place;
    }
    return link.stack.empty() ? nullptr : &link.stack.front();
}

std::string short_place(const CodeLine& place) {
    const std::string name = Path(place.file).filename();
    return place.line == 0 ? name : fmt::format("{}:{}", name, place.line);
}

void explanation_panel(Session& session, UiState& ui) {
    if (!session.selection) return;
    const PixelPosition pixel = session.selection->pixel;
    const std::optional<Inspected>& inspected = session.inspected;
    const bool is_explaining = session.is_explaining() || session.selection->is_new;
    if (is_explaining) ui.marked_line.reset();

    ImGui::Separator();
    ImGui::AlignTextToFramePadding();
    text(session.selection->thread ? "Its first thread"
                                   : fmt::format("Pixel {},{}", pixel.x, pixel.y),
         ink::text, Face::bold);
    ImGui::SameLine();
    if (is_explaining) {
        text("explaining…", ink::dim);
    } else if (inspected && inspected->shot) {
        const bool has_moved = !same_rays(inspected->shot.job, session.picture().shot.job);
        text(has_moved ? "of an earlier view" : variant_name(inspected->shot.variant()), ink::dim);
    }
    ImGui::SameLine(ImGui::GetContentRegionMax().x - ImGui::GetFrameHeight());
    const bool closes = button("×", ImGui::GetFrameHeight(), "close explanation");
    tooltip("Close (Esc)");

    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, is_explaining ? 0.5F : 1);
    if (inspected) inspected_body(*inspected, ui);
    ImGui::PopStyleVar();
    if (closes) session.deselect();
}

}  // namespace nancast::viewer
