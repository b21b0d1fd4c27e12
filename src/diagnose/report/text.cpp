// Reports that read like a compiler's.
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "diagnose/explain.h"

namespace nancast {
namespace {

std::string place_text(const CodeLine& line) {
    return line.line == 0 ? line.file : fmt::format("{}:{}", line.file, line.line);
}

std::string place_text(const Finding& finding) {
    if (!finding.input || !finding.input->byte) return place_text(finding.where);
    return fmt::format("{}, byte {}", finding.where.file, *finding.input->byte);
}

/// "pixel" or "thread".
std::string_view element_noun(const Finding& finding) {
    return finding.pixel && !finding.pixels ? "pixel" : "thread";
}

/// Follows the noun: "3,4". The finding must have an example.
std::string example_text(const Finding& finding) {
    if (finding.pixel && !finding.pixels)
        return fmt::format("{},{}", finding.pixel->x, finding.pixel->y);
    return fmt::format("{} ({})", thread_position(finding.thread.value_or(Thread{})),
                       finding.kernel);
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

std::string formula_with_bits(const Link& link) {
    if (link.operands.empty() && !link.result) return "";
    return fmt::format("{}  [{}{}]", formula(link), hexes(link.operands),
                       link.result ? " -> " + link.result->hex() : "");
}

std::string source_heading(const std::vector<CodeLine>& stack) {
    constexpr size_t most_callers = 4;
    std::string text = "  " + place_text(stack[0]);
    if (!stack[0].function.empty()) text += ", in " + stack[0].function;
    auto caller = stack.begin() + 1;
    for (size_t shown = 0; caller != stack.end() && shown < most_callers; ++shown) {
        const auto next = std::find_if(caller, stack.end(), [&](const CodeLine& other) {
            return other.line != caller->line || other.file != caller->file ||
                   other.function != caller->function;
        });
        const std::string place = caller->file == stack[0].file
                                      ? fmt::format("line {}", caller->line)
                                      : place_text(*caller);
        text += fmt::format(", from {} in {}", place, caller->function);
        if (next - caller > 1) text += fmt::format(" ({} times)", next - caller);
        caller = next;
    }
    if (caller != stack.end()) text += ", ...";
    return text + (stack[0].text.empty() ? "\n" : fmt::format("\n    | {}\n", stack[0].text));
}

/// From the call inward. Of many frames, those at both ends say the most.
std::string library_text(const std::vector<CodeLine>& frames) {
    constexpr size_t at_each_end = 2;
    std::string text;
    for (size_t i = frames.size(); i-- > 0;) {
        if (i < at_each_end || frames.size() - i <= at_each_end) {
            text += fmt::format("      in {}, {}\n", frames[i].function, place_text(frames[i]));
        } else if (i == at_each_end) {
            text += "      ...\n";
        }
    }
    return text;
}

std::string rows_text(const Facts& facts) {
    std::string text;
    for (const auto& [label, value] : facts.rows) text += fmt::format("  {:11}{}\n", label, value);
    return text;
}

/// Links on one line share its heading.
std::string links_text(const std::vector<Link>& links) {
    std::string text, heading;
    for (const Link& link : links) {
        const std::string own = link.stack.empty() ? "" : source_heading(link.stack);
        if (own != heading) text += heading = own;
        text += library_text(link.library);
        for (const std::string& line :
             {formula_with_bits(link), link.remark, circumstances(link)}) {
            if (!line.empty()) text += fmt::format("{}{}\n", own.empty() ? "  " : "    ", line);
        }
    }
    return text;
}

std::string story_text(const PixelStory& story) {
    std::string text = rows_text(story.facts);
    if (!story.thread)
        text += fmt::format("  colour     {}\n", vector_text(color_of(story.written)));
    if (!story.values.empty()) text += "\nValues, line by line:\n" + links_text(story.values);
    if (!story.printed.empty()) text += "\nPrinted:\n" + story.printed;
    return text + (text.ends_with('\n') ? "" : "\n");
}

std::string divergence_text(const Divergence& divergence, const Variant& variant) {
    const std::string ours = variant_name(variant), theirs = variant_name(divergence.other);
    std::string text = fmt::format(
        "Under {} the {} {}\n", theirs, divergence.is_of_thread ? "thread stores" : "colour is",
        divergence.other_color.empty() ? "nothing" : vector_text(divergence.other_color));
    if (!divergence.ours || !divergence.theirs) {
        if (divergence.is_of_thread && divergence.is_replayed)
            return text + "No line that both variants run computes different floats.\n";
        return text + (divergence.is_replayed
                           ? "No line that both variants run computes different values.\n"
                           : "A replay did not give the device's own bits, so no line is named.\n");
    }
    const auto pair_text = [&](const Link& mine, const Link& others) {
        const size_t width = std::max(ours.size(), theirs.size());
        return fmt::format("{}    {:{}}  {}\n    {:{}}  {}\n",
                           mine.stack.empty() ? "" : source_heading(mine.stack), ours, width,
                           formula_with_bits(mine), theirs, width, formula_with_bits(others));
    };
    text += "The values first part at\n" + pair_text(*divergence.ours, *divergence.theirs);
    if (divergence.earlier) {
        text += paragraph("note", fmt::format("What goes into this line differs already, "
                                              "from nancast's own {} on.",
                                              place_text(*divergence.earlier)));
    }
    if (divergence.ours_far && divergence.theirs_far &&
        divergence.ours_far->result != divergence.ours->result) {
        text += "and by more than rounding at\n" +
                pair_text(*divergence.ours_far, *divergence.theirs_far);
    }
    return text;
}

std::string finding_text(const Finding& finding) {
    std::string text = fmt::format("{} [{}]\n", headline(finding), name_of(finding.cause));
    if (finding.thread) {
        const std::string_view noun = element_noun(finding);
        text += finding.elements > 1
                    ? fmt::format("  {}, such as ", counted(finding.elements, noun))
                    : fmt::format("  at {} ", noun);
        text += example_text(finding);
        if (finding.sample) text += fmt::format(", in sample {}", *finding.sample);
        const Label& on = finding.primitive;
        text += on.number < 0 ? "\n" : fmt::format(", on {} {}\n", on.noun, on.number);
    }
    if (finding.pixel && finding.pixels) {
        text += fmt::format("  {} of the picture, such as {},{}\n",
                            counted(*finding.pixels, "pixel"), finding.pixel->x, finding.pixel->y);
    }
    text += rows_text(finding.requests);
    std::vector<Link> chain = finding.chain;
    std::erase_if(chain, [&](const Link& link) {
        return link.stack.empty() && link.remark == finding.summary;
    });
    text += links_text(chain);
    for (const std::string& note : finding.notes) text += paragraph("note", note);
    if (!finding.fix.empty()) text += paragraph("fix", finding.fix);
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
        if (finding.thread) {
            rest +=
                fmt::format(": {}, such as {}", counted(finding.elements, element_noun(finding)),
                            example_text(finding));
        }
        rest += "\n";
    }
    return rest.empty() ? full : full + "\nAlso:\n" + rest;
}

std::string heading_text(const Explanation& explanation) {
    const std::optional<Size> size = explanation.size;
    std::string run =
        fmt::format("{}, {}", explanation.executor->name(), variant_name(explanation.variant));
    if (size) run += fmt::format(", {}x{}", size->width, size->height);
    if (const std::optional<PixelStory>& story = explanation.story) {
        return fmt::format("{}: pixel {},{}\n", run, story->pixel.x, story->pixel.y);
    }
    if (explanation.has_stopped) return run + ": the kernel stopped\n";
    const Counts& counts = explanation.counts;
    return fmt::format("{}: {}{} NaN, {} Inf, {} hidden, {} uninitialised\n", run,
                       size ? counted(counts.hit, "pixel") + " hit, " : "", with_commas(counts.nan),
                       with_commas(counts.inf), with_commas(counts.hidden),
                       with_commas(counts.uninitialised));
}

}  // namespace

std::string_view name_of(Cause cause) {
    constexpr std::string_view names[] = {
        "invalid-operation", "uninitialised",     "bad-input",    "overflow", "divide-by-zero",
        "out-of-bounds",     "assertion",         "endless-loop", "race",     "unexplained",
        "lost-precision",    "self-intersection", "hole"};
    return names[static_cast<int>(cause)];
}

std::string headline(const Finding& finding) {
    return fmt::format("{}: {}{}{}", place_text(finding), finding.summary,
                       finding.hidden ? " (hidden)" : "", finding.inferred ? " (inferred)" : "");
}

std::string formula(const Link& link) {
    if (link.operation.empty()) return "";
    return fmt::format("{}({}){}", link.operation,
                       link.operands.empty() ? "..." : decimals(link.operands),
                       link.result ? " = " + link.result->decimal() : "");
}

std::string circumstances(const Link& link) {
    std::vector<std::string> named, parts;
    for (const Number& operand : link.operands) {
        const std::string text = fmt::format("{} = {}", operand.name, decimals({&operand, 1}));
        if (!operand.name.empty() && std::ranges::count(named, text) == 0) named.push_back(text);
    }
    if (!link.shadows.empty())
        parts.push_back(
            fmt::format("in higher precision {:.10g}", fmt::join(link.shadows, " and ")));
    if (!named.empty()) parts.push_back("with " + join(named, " and "));
    if (link.sample) parts.push_back(fmt::format("in sample {}", *link.sample));
    for (const auto& [file, line, number] : link.turns) {
        parts.push_back(fmt::format("in turn {} of the loop at {}{}", number,
                                    file.empty() ? "line " : file + ":", line));
    }
    if (const std::optional<ptx::Dim3>& thread = link.thread) {
        parts.push_back(fmt::format("in thread {},{},{}", thread->x, thread->y, thread->z));
    }
    if (link.earlier) parts.push_back("in thread " + thread_position(*link.earlier));
    return join(parts, ", ");
}

std::string legend_text(const std::vector<Finding>& findings) {
    std::string text;
    for (const Finding& finding : findings) {
        const uint64_t count = finding.pixels.value_or(finding.elements);
        if (count == 0) continue;
        const Rgb8 color = finding.color;
        text += fmt::format("  #{:02x}{:02x}{:02x}  {:>9}  {}\n", color.r, color.g, color.b,
                            with_commas(count), headline(finding));
    }
    return text;
}

std::string explanation_text(const Explanation& explanation) {
    return heading_text(explanation) + explanation_body(explanation);
}

std::string explanation_body(const Explanation& explanation) {
    const std::vector<Finding>& findings = explanation.findings;
    std::string text = explanation.story ? story_text(*explanation.story) : "";
    text += findings_text(findings);
    if (findings.empty()) text += explanation.story ? "\nNo findings.\n" : "No findings.\n";
    if (explanation.divergence)
        text += "\n" + divergence_text(*explanation.divergence, explanation.variant);
    if (explanation.agreement == Agreement::same) {
        text += "\nThe replay gave the GPU's own bits.\n";
    } else if (explanation.agreement == Agreement::different) {
        text += "\nSome replays did not give the GPU's own bits, and nothing is said from those.\n";
    } else if (explanation.agreement == Agreement::no_gpu &&
               (explanation.story || explanation.counts.troubled() > 0)) {
        text += "\nThese values are the emulator's; no GPU checked them.\n";
    }
    return text;
}

}  // namespace nancast
