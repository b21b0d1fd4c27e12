#include "base/text.h"

#include <algorithm>

#include "diagnose/compare.h"

namespace nancast {
namespace {

std::string effect_on_nan(const Flip& flip, const VariantResult& baseline, std::string_view noun) {
    const uint64_t before = baseline.counts.nan + baseline.counts.hidden;
    const uint64_t after = flip.counts.nan + flip.counts.hidden;
    if (flip.part) return "changes " + counted(flip.nan_moved, noun) + " of those tried";
    if (after == 0) return "removes every NaN";
    if (before == 0) return "brings NaN to " + counted(after, noun);
    return fmt::format("changes {}: {} have a NaN, not {}", counted(flip.nan_moved, noun),
                       with_commas(after), with_commas(before));
}

std::string switch_heading(std::string_view title, const std::vector<std::string>& names) {
    return fmt::format("\n{}: {}\n", title, names.empty() ? "none" : join(names, ", "));
}

/// The switches none of whose values change the user's instructions.
std::vector<std::string> idle_switches(const std::vector<Flip>& flips) {
    std::vector<std::string> names;
    for (const Switch& row : switches()) {
        const auto is_idle = [&](const Flip& flip) {
            return flip.flipped == &row && flip.same_user_code;
        };
        if (std::ranges::count_if(flips, is_idle) + 1 == std::ssize(row.values)) {
            names.emplace_back(row.name);
        }
    }
    return names;
}

/// What a program printed is told, and not blamed on a switch: it may hold a time.
std::string output_text(const Comparison& comparison) {
    std::string text;
    bool is_all_alike = true;
    std::vector<Variant> told;
    const auto add = [&](const VariantResult& result) {
        is_all_alike = is_all_alike && !result.error && result.differing == 0 &&
                       result.nan_moved == 0 && result.ending == comparison.baseline.ending;
        if (result.output_example.empty() || std::ranges::count(told, result.variant) > 0) return;
        told.push_back(result.variant);
        text += fmt::format("  {:<26} {}\n", result.name, result.output_example);
    };
    std::ranges::for_each(comparison.flips, add);
    std::ranges::for_each(comparison.variants, add);
    if (!text.empty()) return "\nStandard output differs under:\n" + text;
    return is_all_alike ? "\nNo switch changes the output.\n" : "";
}

}  // namespace

std::string comparison_row(const Comparison& comparison, size_t row) {
    size_t width = std::string_view("variant").size();
    for (const VariantResult& result : comparison.variants)
        width = std::max(width, result.name.size());
    std::string text;
    if (row == 0) {
        text = fmt::format("{:<{}} {:>9} {:>9} {:>9} {:>10}", "variant", width, "NaN", "Inf",
                           "hidden", "differing");
        for (const Defect& defect : comparison.defects)
            text += fmt::format(" {:>9}", defect.heading);
        text += comparison.is_of_program ? "  the program\n" : fmt::format(" {:>9}\n", "ms");
    }
    const VariantResult& result = comparison.variants[row];
    text += fmt::format("{:<{}}", result.name, width);
    if (result.error) return text + "   did not run\n";
    const Counts& counts = result.counts;
    text +=
        fmt::format(" {:>9} {:>9} {:>9} {:>10}", with_commas(counts.nan), with_commas(counts.inf),
                    with_commas(counts.hidden), with_commas(result.differing));
    for (const uint64_t count : result.defects) text += fmt::format(" {:>9}", with_commas(count));
    if (comparison.is_of_program) return text + "  " + result.ending + "\n";
    return text + fmt::format(" {:>9.{}f}\n", result.milliseconds, result.milliseconds < 1 ? 3 : 1);
}

std::string comparison_summary(const Comparison& comparison) {
    const VariantResult& baseline = comparison.baseline;
    std::string text =
        fmt::format("Differing is from {}; {}.\n", baseline.name, comparison.defects_note);

    if (!comparison.unsteadiness.empty()) {
        return text + fmt::format(
                          "\nNo switch is blamed, since {} differs from itself in a second run:\n"
                          "  {}\nGive its random numbers a fixed seed, or leave a kernel that "
                          "depends on timing out with --only.\n",
                          baseline.name, comparison.unsteadiness);
    }

    const bool is_program = comparison.is_of_program;
    const std::string_view noun = is_program ? "thread" : "pixel";
    text += switch_heading(is_program ? "Switches responsible for NaN or for how the program ends"
                                      : "Switches responsible for NaN",
                           comparison.responsible());
    for (const Flip& flip : comparison.flips) {
        if (flip.changes_ending) {
            text += fmt::format("  {:<26} it {}\n  {:<26} under {} it {}\n", flip.name, flip.ending,
                                "", baseline.name, baseline.ending);
        }
        if (!flip.changes_nan) continue;
        text += fmt::format("  {:<26} {}{}\n", flip.name, effect_on_nan(flip, baseline, noun),
                            flip.same_user_code ? ", by changing what your code is given" : "");
    }
    if (comparison.responsible().empty() && baseline.counts.nan + baseline.counts.hidden > 0) {
        text += fmt::format("  {} {}s have a NaN whichever one switch is flipped.\n",
                            is_program ? "As many" : "The same", noun);
    }

    text += switch_heading("Switches that change values", comparison.changes_values());
    for (const Flip& flip : comparison.flips) {
        if (!flip.changes_values) continue;
        text += fmt::format("  {:<26} moves {} by more than rounding would\n", flip.name,
                            counted(flip.value_moved, is_program ? "value" : "pixel"));
        if (is_program) text += fmt::format("  {:<26} {}\n", "", flip.moved_example);
    }
    if (const std::vector<std::string> idle = idle_switches(comparison.flips); !idle.empty()) {
        text += switch_heading("Switches that leave your code as it was", idle);
    }
    return is_program ? text + output_text(comparison) : text;
}

}  // namespace nancast
