#include <algorithm>

#include "base/text.h"
#include "viewer/panels/panels.h"
#include "viewer/scene/scene_session.h"

namespace nancast::viewer {
namespace {

/// A program has only the compiler's switches.
bool suits(const Session& session, const Switch& each) {
    return each.is_compiler_flag || session.as<SceneSession>() != nullptr;
}

void preset_buttons(Session& session) {
    Variant& variant = session.controls.variant;
    const int columns = share_of_line(3) < em(4.9F) ? 2 : 3;
    const float width = share_of_line(columns);
    int column = 0;
    for (const Preset& preset : presets_for(session)) {
        if (column++ % columns != 0) ImGui::SameLine();
        if (choice_button(std::string(preset.name), variant == preset.variant, width))
            variant = preset.variant;
        tooltip(preset.help);
    }
}

bool is_on_or_off(const Switch& each) {
    return std::ranges::count(each.values, "on") == 1 && each.values.size() == 2;
}

/// A switch that isn't at its default stands out.
ImU32 switch_ink(const Switch& each, const Variant& variant) {
    return each.get(variant) == 0 ? ink::text : ink::warning;
}

void flag_boxes(Session& session) {
    Variant& variant = session.controls.variant;
    const float second_column = ImGui::GetCursorPosX() + share_of_line(2);
    int column = 0;
    for (const Switch& each : switches()) {
        if (!is_on_or_off(each) || !suits(session, each)) continue;
        const std::string name(each.name);
        const bool fits =
            second_column + em(2) + ImGui::CalcTextSize(name.c_str()).x < ImGui::GetWindowWidth();
        if (column++ % 2 != 0 && fits) ImGui::SameLine(second_column);
        bool on = each.value_in(variant) == "on";
        ImGui::PushStyleColor(ImGuiCol_Text, switch_ink(each, variant));
        // Not "debug" alone, which is a preset's name too.
        if (ImGui::Checkbox((name + "##switch").c_str(), &on))
            each.set(variant, 1 - each.get(variant));
        ImGui::PopStyleColor();
        name_widget("switch " + name);
        tooltip(each.help);
    }
}

void source_choices(Session& session) {
    Variant& variant = session.controls.variant;
    for (const Switch& each : switches()) {
        if (is_on_or_off(each) || !suits(session, each)) continue;
        field(each.name, 6.3F);
        ImGui::PushStyleColor(ImGuiCol_Text, switch_ink(each, variant));
        const bool is_open =
            begin_combo("switch " + std::string(each.name), std::string(each.value_in(variant)));
        ImGui::PopStyleColor();
        if (!is_open) {
            tooltip(each.help);
            continue;
        }
        for (size_t i = 0; i < each.values.size(); ++i) {
            if (combo_item(std::string(each.values[i]), i == each.get(variant)))
                each.set(variant, i);
        }
        ImGui::EndCombo();
    }
}

void comparison_controls(Session& session) {
    Controls& controls = session.controls;
    field("Compare", 6.3F);
    if (begin_combo("against",
                    controls.against ? "B: " + variant_name(*controls.against) : "off")) {
        if (combo_item("off", !controls.against)) controls.against.reset();
        std::vector<Variant> choices;
        for (const Preset& preset : presets_for(session)) choices.push_back(preset.variant);
        const auto add = [&](const Variant& variant) {
            if (std::ranges::count(choices, variant) == 0) choices.push_back(variant);
        };
        add(controls.variant);
        if (const auto* scene = session.as<SceneSession>()) {
            for (const VariantResult& result : scene->results) add(result.shot.job.variant);
        }
        for (const Variant& choice : choices) {
            if (combo_item(variant_name(choice), controls.against == choice))
                controls.against = choice;
        }
        ImGui::EndCombo();
    } else {
        tooltip(
            "Show a second variant, B, beside this one: a preset, or any that you have tried (C)");
    }
    if (controls.against) blend_buttons(controls);
}

void right_aligned_cell(const std::string& words, ImU32 color) {
    ImGui::TableNextColumn();
    right_aligned(words, color);
}

void result_row(Session& session, const VariantResult& result) {
    const Variant& variant = result.shot.job.variant;
    const std::string name = variant_name(variant);
    const bool is_current = same_scene(result.shot.job, session.picture().shot.job);
    const Counts& counts = result.counts;
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, is_current ? 1 : 0.45F);
    ImGui::TableNextColumn();
    const std::string label = name.starts_with("default,") ? name.substr(8) : name;
    if (ImGui::Selectable(
            (tail_that_fits(label, ImGui::GetContentRegionAvail().x) + "##" + name).c_str(),
            variant == session.controls.variant, ImGuiSelectableFlags_SpanAllColumns)) {
        session.controls.variant = variant;
    }
    name_widget("tried " + name);
    tooltip(fmt::format(
        "{}: {} NaN, {} Inf{}{}", name, with_commas(counts.nan), with_commas(counts.inf),
        result.is_analysed ? fmt::format(", {} hidden", with_commas(counts.hidden)) : "",
        is_current ? "" : ".\nThis is from an earlier view; click to measure it again."));
    right_aligned_cell(duration_text(result.milliseconds), ink::dim);
    if (counts.nan == 0 && counts.hidden > 0) {
        right_aligned_cell("hidden", ink::hidden);
    } else {
        right_aligned_cell(with_commas(counts.nan), counts.nan > 0 ? ink::nan : ink::good);
    }
    ImGui::PopStyleVar();
}

void results_table(SceneSession& session) {
    if (session.results.empty() || !ImGui::BeginTable("tried", 3)) return;
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthStretch);
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, em(4));
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, em(4));
    ImGui::TableNextColumn();
    text("Tried", ink::text, Face::bold);
    right_aligned_cell("time", ink::dim);
    right_aligned_cell("NaN", ink::dim);
    for (const VariantResult& result : session.results) result_row(session, result);
    ImGui::EndTable();
}

}  // namespace

std::vector<Preset> presets_for(const Session& session) {
    std::vector<Preset> suited;
    std::ranges::copy_if(presets(), std::back_inserter(suited), [&](const Preset& preset) {
        return session.as<SceneSession>() != nullptr || sets_only_compiler_flags(preset.variant);
    });
    return suited;
}

void blend_buttons(Controls& controls) {
    const float width = share_of_line(2);
    const auto mode = [&](const char* label, Blend blend, const char* help) {
        if (choice_button(label, controls.blend == blend, width)) controls.blend = blend;
        tooltip(help);
    };
    mode("split", Blend::split, "A on the left and B on the right; drag the line (S)");
    ImGui::SameLine();
    mode("side by side", Blend::beside, "Both whole, with one zoom (Y)");
    mode("flip", Blend::single, "One at a time; Space flips");
    ImGui::SameLine();
    mode("difference", Blend::difference, "Colours each pixel that differs in any bit (D)");
}

void variants_panel(Session& session) {
    preset_buttons(session);
    ImGui::Spacing();
    flag_boxes(session);
    source_choices(session);
    ImGui::Separator();
    comparison_controls(session);
    if (auto* scene = session.as<SceneSession>()) {
        ImGui::Separator();
        results_table(*scene);
    }
}

}  // namespace nancast::viewer
