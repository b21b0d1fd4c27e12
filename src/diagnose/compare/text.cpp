#include "base/text.h"

#include <algorithm>

#include "diagnose/compare.h"

namespace nancast {
namespace {

std::string variant_table(const Comparison& comparison) {
    size_t width = std::string_view("variant").size();
    for (const VariantResult& result : comparison.variants)
        width = std::max(width, result.name.size());
    std::string text = fmt::format("{:<{}} {:>9} {:>9} {:>9} {:>10}", "variant", width, "NaN",
                                   "Inf", "hidden", "differing");
    for (const Defect& defect : comparison.defects) text += fmt::format(" {:>9}", defect.heading);
    text += fmt::format(" {:>9}\n", "ms");
    for (const VariantResult& result : comparison.variants) {
        text += fmt::format("{:<{}}", result.name, width);
        if (result.error) {
            text += "   did not run\n";
            continue;
        }
        const Counts& counts = result.counts;
        text += fmt::format(" {:>9} {:>9} {:>9} {:>10}", with_commas(counts.nan),
                            with_commas(counts.inf), with_commas(counts.hidden),
                            with_commas(result.differing));
        for (const uint64_t count : result.defects)
            text += fmt::format(" {:>9}", with_commas(count));
        text += fmt::format(" {:>9.{}f}\n", result.milliseconds, result.milliseconds < 1 ? 3 : 1);
    }
    return text;
}

std::string effect_on_nan(const Flip& flip, const VariantResult& baseline) {
    const uint64_t before = baseline.counts.nan + baseline.counts.hidden;
    const uint64_t after = flip.counts.nan + flip.counts.hidden;
    if (flip.part) return "changes " + counted(flip.nan_moved, "pixel") + " of those tried";
    if (after == 0) return "removes every NaN";
    if (before == 0) return "brings NaN to " + counted(after, "pixel");
    return fmt::format("changes {}: {} have a NaN, not {}", counted(flip.nan_moved, "pixel"),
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

}  // namespace

std::string comparison_text(const Comparison& comparison) {
    const VariantResult& baseline = comparison.baseline;
    std::string text = variant_table(comparison);
    text += fmt::format("Differing is from {}; {}.\n", baseline.name, comparison.defects_note);

    text += switch_heading("Switches responsible for NaN", comparison.responsible());
    for (const Flip& flip : comparison.flips) {
        if (!flip.changes_nan) continue;
        text += fmt::format("  {:<26} {}{}\n", flip.name, effect_on_nan(flip, baseline),
                            flip.same_user_code ? ", by changing what your code is given" : "");
    }
    if (comparison.responsible().empty() && baseline.counts.nan + baseline.counts.hidden > 0) {
        text += "  The same pixels have a NaN whichever one switch is flipped.\n";
    }

    text += switch_heading("Switches that change values", comparison.changes_values());
    for (const Flip& flip : comparison.flips) {
        if (!flip.changes_values) continue;
        text += fmt::format("  {:<26} moves {} by more than rounding would\n", flip.name,
                            counted(flip.value_moved, "pixel"));
    }
    if (const std::vector<std::string> idle = idle_switches(comparison.flips); !idle.empty()) {
        text += switch_heading("Switches that leave your code as it was", idle);
    }
    return text;
}

}  // namespace nancast
