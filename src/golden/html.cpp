#include "base/embedded.h"
#include "base/text.h"
#include "golden/markup.h"
#include "golden/reports.h"
#include "raycast/request/options.h"

namespace nancast {

EmbeddedFiles report_files();

namespace {

std::string html_element(std::string_view tag, std::string_view css_class, std::string_view text) {
    if (text.empty()) return "";
    return fmt::format("<{0} class=\"{1}\">{2}</{0}>\n", tag, css_class, escape_markup(text));
}

/// The script adds the buttons, and shows one image at a time.
std::string html_comparison(const TestResult& result) {
    std::string images;
    const auto add = [&](std::string_view name, const std::string& png) {
        if (png.empty()) return;
        images += fmt::format("<img alt=\"{}\" src=\"{}\">\n", name, png_data_url(png));
    };
    add("golden", result.golden_png);
    add("actual", result.actual_png);
    add("difference", result.difference_png);
    if (images.empty()) return "";
    return fmt::format("<div class=\"comparison\" data-x=\"{}\" data-y=\"{}\">\n{}</div>\n",
                       result.worst.x, result.worst.y, images);
}

std::string html_section(const TestCase& test, const TestResult& result) {
    const bool passed = result.verdict == Verdict::passed;
    const std::string_view status = passed ? "updated" : verdict_name(result.verdict);
    std::string html = fmt::format("<section>\n<h2><span class=\"badge {0}\">{0}</span> {1}</h2>\n",
                                   status, escape_markup(test.id()));
    html += html_element("pre", "reasons", join(passed ? result.changes : result.reasons, "\n"));
    html += html_comparison(result);
    html += html_element("pre", "explanation", trim(result.explanation));
    html += "<dl>\n";
    const auto add = [&](std::string_view term, std::string_view css_class, std::string_view text) {
        if (!text.empty())
            html += fmt::format("<dt>{}</dt>{}", term, html_element("dd", css_class, text));
    };
    add("golden", "fact", result.golden_made_with);
    add("actual", "fact", result.made_with);
    add("view it", "command", command_line("view", test.request));
    return html + "</dl>\n</section>\n";
}

std::string html_tile(const TestCase& test, const TestResult& result) {
    const std::string picture =
        result.verdict == Verdict::skipped
            ? html_element("p", "skipped", "skipped: " + result.reasons.front())
            : fmt::format("<img alt=\"\" src=\"{}\">\n", png_data_url(result.thumbnail_png));
    return "<figure>" + picture + html_element("figcaption", "name", test.id()) + "</figure>\n";
}

}  // namespace

std::string html_report(const SuiteRun& run) {
    std::string sections, tiles;
    for (size_t i = 0; i < run.cases.size(); ++i) {
        const TestResult& result = run.results[i];
        const bool unchanged =
            result.verdict == Verdict::passed && result.update == GoldenUpdate::none;
        if (unchanged || result.verdict == Verdict::skipped) {
            tiles += html_tile(run.cases[i], result);
        } else {
            sections += html_section(run.cases[i], result);
        }
    }
    if (!tiles.empty()) {
        sections +=
            fmt::format("<section>\n<h2>{}</h2>\n<div class=\"tiles\">\n{}</div>\n</section>\n",
                        run.count(Verdict::skipped) > 0 ? "Passed or skipped" : "Passed", tiles);
    }
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}: {1}</title>
<style>
{2}</style>
<h1>{0}</h1>
<p class="summary">{1}</p>
{3}<script>
{4}</script>
</html>
)",
                       escape_markup(run.suite.string()), run.summary(),
                       find_embedded(report_files(), "report.css")->contents, sections,
                       find_embedded(report_files(), "report.js")->contents);
}

}  // namespace nancast
