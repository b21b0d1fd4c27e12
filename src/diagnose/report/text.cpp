// Reports that read like a compiler's.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "diagnose/explain.h"
#include "raycast/request/options.h"

namespace nancast {
namespace {

std::string place_text(const CodeLine& line) {
    return line.line == 0 ? line.file : fmt::format("{}:{}", line.file, line.line);
}

std::string place_text(const Finding& finding) {
    if (!finding.item || finding.item->place.unit != Place::Unit::byte)
        return place_text(finding.where);
    return fmt::format("{}, byte {}", finding.where.file, finding.item->place.number);
}

/// In lines of at most 100 columns, under a label.
std::string paragraph(std::string_view label, std::string_view text) {
    constexpr size_t width = 100;
    std::string result = fmt::format("  {}:", label);
    const size_t indent = result.size();
    size_t column = indent;
    for (const std::string_view word : split(text, ' ')) {
        if (column + 1 + word.size() > width && column > indent) {
            result += "\n" + std::string(indent, ' ');
            column = indent;
        }
        result += fmt::format(" {}", word);
        column += 1 + word.size();
    }
    return result + "\n";
}

std::string listed(const std::vector<Number>& numbers, bool as_bits) {
    std::vector<std::string> texts(numbers.size());
    std::ranges::transform(numbers, texts.begin(), [&](const Number& number) {
        return number.is_unwritten ? "?" : as_bits ? number.hex() : number.decimal();
    });
    return join(texts, ", ");
}

std::string vector_text(Vec3 vector) {
    const std::vector<Number> parts{Number::of(vector.x), Number::of(vector.y),
                                    Number::of(vector.z)};
    return fmt::format("({})  [{}]", listed(parts, false), listed(parts, true));
}

std::string formula_with_bits(const Link& link) {
    if (link.operands.empty() && !link.result) return "";
    return fmt::format("{}  [{}{}]", formula(link), listed(link.operands, true),
                       link.result ? " -> " + link.result->hex() : "");
}

std::string source_heading(const std::vector<CodeLine>& stack) {
    constexpr size_t most_callers = 4;
    std::string text = "  " + place_text(stack[0]);
    if (!stack[0].function.empty()) text += ", in " + stack[0].function;
    for (size_t i = 1; i < std::min(stack.size(), most_callers + 1); ++i) {
        const std::string place = stack[i].file == stack[0].file
                                      ? fmt::format("line {}", stack[i].line)
                                      : place_text(stack[i]);
        text += fmt::format(", from {} in {}", place, stack[i].function);
    }
    if (stack.size() > most_callers + 1) text += ", ...";
    return text + (stack[0].text.empty() ? "\n" : fmt::format("\n    | {}\n", stack[0].text));
}

/// Links on one line share its heading.
std::string links_text(const std::vector<Link>& links) {
    std::string text, heading;
    for (const Link& link : links) {
        const std::string own = link.stack.empty() ? "" : source_heading(link.stack);
        if (own != heading) text += heading = own;
        for (const std::string& line : {formula_with_bits(link), link.remark}) {
            if (!line.empty()) text += fmt::format("{}{}\n", own.empty() ? "  " : "    ", line);
        }
    }
    return text;
}

std::string story_text(const PixelStory& story) {
    std::string text = fmt::format("  origin     {}\n  direction  {}\n",
                                   vector_text(story.ray.origin), vector_text(story.ray.direction));
    if (story.triangle == no_triangle) {
        text += "  hit        nothing\n";
    } else {
        text += fmt::format("  hit        triangle {}\n  t, u, v    {}\n", story.triangle,
                            vector_text({story.hit.t, story.hit.u, story.hit.v}));
    }
    text += fmt::format("  colour     {}\n", vector_text(story.color));
    if (!story.values.empty()) text += "\nValues, line by line:\n" + links_text(story.values);
    if (!story.printed.empty()) text += "\nPrinted:\n" + story.printed;
    return text + (text.ends_with('\n') ? "" : "\n");
}

std::string parting_text(const Parting& parting, const Variant& variant) {
    const std::string ours = variant_name(variant), theirs = variant_name(parting.other);
    std::string text =
        fmt::format("Under {} the colour is {}\n", theirs, vector_text(parting.other_color));
    if (!parting.ours || !parting.theirs) {
        return text + "No line that both variants run computes different values.\n";
    }
    const auto pair_text = [&](const Link& mine, const Link& others) {
        const size_t width = std::max(ours.size(), theirs.size());
        return fmt::format("{}    {:{}}  {}\n    {:{}}  {}\n",
                           mine.stack.empty() ? "" : source_heading(mine.stack), ours, width,
                           formula_with_bits(mine), theirs, width, formula_with_bits(others));
    };
    text += "The values first part at\n" + pair_text(*parting.ours, *parting.theirs);
    if (parting.earlier) {
        text += paragraph("note",
                          fmt::format("What goes into this line differs already, from nancast's "
                                      "own {} on.",
                                      place_text(*parting.earlier)));
    }
    if (parting.ours_far && parting.theirs_far &&
        parting.ours_far->result != parting.ours->result) {
        text +=
            "and by more than rounding at\n" + pair_text(*parting.ours_far, *parting.theirs_far);
    }
    return text;
}

/// The first few places in full, and a line for each of the rest.
std::string findings_text(const std::vector<Finding>& findings) {
    constexpr size_t most_in_full = 3;
    std::set<std::string> shown;
    std::string full, rest;
    for (const Finding& finding : findings) {
        if (shown.size() < most_in_full && shown.insert(place_text(finding)).second) {
            full += "\n" + finding_text(finding);
            continue;
        }
        rest += "  " + headline(finding);
        if (const std::optional<PixelPosition> pixel = finding.example) {
            rest += fmt::format(": {}, such as {},{}", counted(finding.pixels, "pixel"), pixel->x,
                                pixel->y);
        }
        rest += "\n";
    }
    return rest.empty() ? full : full + "\nAlso:\n" + rest;
}

std::string heading_text(const Explanation& explanation) {
    const std::string run = fmt::format("{}, {}, {}x{}", device_name(explanation.device),
                                        variant_name(explanation.variant), explanation.size.width,
                                        explanation.size.height);
    if (const std::optional<PixelStory>& story = explanation.story) {
        return fmt::format("{}: pixel {},{}\n", run, story->pixel.x, story->pixel.y);
    }
    if (explanation.has_stopped) return run + ": the kernel stopped\n";
    const PixelCounts& counts = explanation.counts;
    return fmt::format("{}: {} hit, {} NaN, {} Inf, {} hidden, {} uninitialised\n", run,
                       counted(counts.hit, "pixel"), with_commas(counts.nan),
                       with_commas(counts.inf), with_commas(counts.hidden),
                       with_commas(counts.uninitialised));
}

}  // namespace

std::string headline(const Finding& finding) {
    return fmt::format("{}: {}{}", place_text(finding), finding.summary,
                       finding.hidden ? " (hidden)" : "");
}

std::string formula(const Link& link) {
    if (link.operation.empty()) return "";
    return fmt::format("{}({}){}", link.operation, listed(link.operands, false),
                       link.result ? " = " + link.result->decimal() : "");
}

std::string finding_text(const Finding& finding) {
    std::string text = fmt::format("{} [{}]\n", headline(finding), name_of(finding.cause));
    if (const std::optional<PixelPosition> pixel = finding.example) {
        text += finding.pixels > 1
                    ? fmt::format("  {} pixels, such as", with_commas(finding.pixels))
                    : "  at pixel";
        text += fmt::format(" {},{}", pixel->x, pixel->y);
        if (finding.triangle != no_triangle)
            text += fmt::format(", on triangle {}", finding.triangle);
        text += "\n";
    }
    std::vector<Link> chain = finding.chain;
    std::erase_if(chain, [&](const Link& link) {
        return link.stack.empty() && link.remark == finding.summary;
    });
    text += links_text(chain);
    for (const std::string& note : finding.notes) text += paragraph("note", note);
    if (!finding.fix.empty()) text += paragraph("fix", finding.fix);
    return text;
}

std::string explanation_text(const Explanation& explanation) {
    const std::vector<Finding>& findings = explanation.findings;
    std::string text = heading_text(explanation);
    if (explanation.story) text += story_text(*explanation.story);
    text += findings_text(findings);
    if (findings.empty()) text += explanation.story ? "\nNo findings.\n" : "No findings.\n";
    if (explanation.parting) text += "\n" + parting_text(*explanation.parting, explanation.variant);
    if (explanation.agreement == Agreement::same) {
        text += "\nThe replay gave the GPU's own bits.\n";
    } else if (explanation.agreement == Agreement::different) {
        text +=
            "\nThe replay did not give the GPU's own bits: the operands shown are the "
            "emulator's.\n";
    } else if (explanation.agreement == Agreement::no_gpu &&
               (explanation.story || explanation.counts.flags() > flag::hit)) {
        text += "\nThese values are the emulator's; no GPU checked them.\n";
    }
    return text;
}

}  // namespace nancast
