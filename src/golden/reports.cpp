#include "golden/reports.h"

#include <utf8.h>
extern "C" {
#include <b64/cencode.h>
}

#include <array>

#include "base/embedded.h"
#include "base/text.h"
#include "raycast/request/options.h"

namespace nancast {
namespace {

std::string junit_case(const Path& suite, const TestCase& test, const TestResult& result) {
    const std::string start =
        fmt::format(R"(    <testcase name="{}" classname="{}" file="{}" line="{}" time="{:.3f}")",
                    escape_markup(test.id()), escape_markup(suite.stem().string()),
                    escape_markup(suite.string()), test.line, result.milliseconds / 1000);
    if (result.verdict == Verdict::passed) return start + "/>\n";

    const char* element = result.verdict == Verdict::failed   ? "failure"
                          : result.verdict == Verdict::broken ? "error"
                                                              : "skipped";
    std::string xml = fmt::format("{0}>\n      <{1} message=\"{2}\">{3}</{1}>\n", start, element,
                                  escape_markup(split(result.reasons.front(), '\n').front()),
                                  escape_markup(failure_text(test, result)));
    // The form in which Jenkins and GitLab look for a test's images.
    std::string attachments;
    for (const std::string& file : {result.difference_file, result.actual_file}) {
        if (!file.empty()) attachments += fmt::format("[[ATTACHMENT|{}]]\n", escape_markup(file));
    }
    if (!attachments.empty())
        xml += fmt::format("      <system-out>{}</system-out>\n", attachments);
    return xml + "    </testcase>\n";
}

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

std::string junit_report(const SuiteRun& run) {
    const std::string totals = fmt::format(
        R"(name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")",
        escape_markup(run.suite.string()), run.cases.size(), run.count(Verdict::failed),
        run.count(Verdict::broken), run.count(Verdict::skipped), run.milliseconds / 1000);
    std::string xml = fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n",
        totals);
    for (size_t i = 0; i < run.cases.size(); ++i) {
        xml += junit_case(run.suite, run.cases[i], run.results[i]);
    }
    return xml + "  </testsuite>\n</testsuites>\n";
}

EmbeddedFiles report_files();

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
                       embedded_contents(report_files(), "report.css"), sections,
                       embedded_contents(report_files(), "report.js"));
}

std::string escape_markup(std::string_view text) {
    constexpr std::u32string_view special = U"<>&\"'";
    constexpr std::array<std::string_view, 5> entities{"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    std::string escaped;
    for (const char32_t c : utf8::utf8to32(utf8::replace_invalid(text))) {
        const bool is_control = c < ' ' && c != '\n' && c != '\t' && c != '\r';
        if (const size_t entity = special.find(c); entity < entities.size()) {
            escaped += entities[entity];
        } else {
            utf8::append(is_control || c == 0xfffe || c == 0xffff ? U'\uFFFD' : c, escaped);
        }
    }
    return escaped;
}

std::string png_data_url(std::string_view png) {
    std::string digits(2 * png.size() + 8, '\0');
    base64_encodestate state;
    base64_init_encodestate(&state);
    auto size = size_t(base64_encode_block(png.data(), int(png.size()), digits.data(), &state));
    size += size_t(base64_encode_blockend(&digits[size], &state));
    digits.resize(size);
    std::erase(digits, '\n');  // The library breaks its output into lines.
    return "data:image/png;base64," + digits;
}

}  // namespace nancast
