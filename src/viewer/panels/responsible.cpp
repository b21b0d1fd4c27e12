#include "viewer/panels/panels.h"

namespace nancast::viewer {
namespace {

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

}  // namespace

void responsible_panel(Session& session) {
    const SwitchEffects& found = session.switch_effects;
    const Shot& shot = session.picture().shot;
    const bool is_of_this_code = found.shot && shot && found.shot.job.kernel == shot.job.kernel &&
                                 found.shot.job.model == shot.job.model;
    if (session.switch_search.busy()) return search_in_progress(session.switch_search);
    if (is_of_this_code) {
        const Variant searched = found.shot.variant();
        if (!found.error.empty()) {
            paragraph(found.error, ink::error);
        } else if (found.responsible.empty()) {
            paragraph("No single switch changes which pixels have a NaN.", ink::dim);
        }
        switch_buttons("Changes the NaNs:", found.responsible, searched, session.controls.variant);
        switch_buttons("Changes values:", found.changes_values, searched, session.controls.variant);
    }
    if (!shot || (!shot.job.kernel && session.analyser.last().diagnosis.findings.empty())) return;
    if (is_of_this_code && same_scene(found.shot.job, shot.job)) return;
    if (button("Which switch is responsible?")) session.search_switches(shot);
    tooltip("Renders this picture with each switch flipped, as `nancast compare` does");
}

}  // namespace nancast::viewer
