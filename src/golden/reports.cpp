#include "golden/reports.h"

#include <utf8.h>
extern "C" {
#include <b64/cencode.h>
}

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "base/embedded.h"
#include "base/text.h"

namespace nancast {
namespace {

std::string_view verdict_name(Verdict verdict) {
    constexpr std::array<std::string_view, 4> names{"passed", "failed", "broken", "skipped"};
    return names[static_cast<size_t>(verdict)];
}

std::string command_label(const TestCase& test) {
    return test.is_program() ? "explain it" : "view it";
}

nlohmann::ordered_json text_or_null(const std::string& text) {
    return text.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(text);
}

nlohmann::ordered_json test_json(const TestCase& test, const TestResult& result) {
    return {{"name", test.name},
            {"variant", test.variant},
            {"line", test.line},
            {"status", verdict_name(result.verdict)},
            {"device", text_or_null(result.device)},
            {"ran", result.ran.empty() ? test.variant : result.ran},
            {"reasons", result.reasons},
            {"notes", result.notes},
            {"explanation", text_or_null(result.explanation)},
            {"pixels", result.counts},
            {"largest_error", result.largest_error},
            {"edge_pixels", result.edge_pixels},
            {"updated", result.update != GoldenUpdate::none},
            {"changes", result.changes},
            {"golden", text_or_null(result.golden_file)},
            {"actual", text_or_null(result.actual_file)},
            {"difference", text_or_null(result.difference_file)},
            {"command", test.command},
            {"milliseconds", result.milliseconds}};
}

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
    add(command_label(test), "command", test.command);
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

size_t SuiteRun::count(Verdict verdict) const {
    return static_cast<size_t>(std::ranges::count(results, verdict, &TestResult::verdict));
}

size_t SuiteRun::updated() const {
    const auto kept = std::ranges::count(results, GoldenUpdate::none, &TestResult::update);
    return results.size() - static_cast<size_t>(kept);
}

std::string SuiteRun::summary() const {
    // NancastSuite.cmake looks for these words.
    if (cases.empty()) return "skipped: this shard has no test";
    std::string text = with_commas(count(Verdict::passed)) + " passed";
    for (const Verdict verdict : {Verdict::failed, Verdict::broken, Verdict::skipped}) {
        if (count(verdict) == 0) continue;
        text += fmt::format(", {} {}", with_commas(count(verdict)), verdict_name(verdict));
    }
    text += fmt::format(" in {:.1f} s", milliseconds / 1000);
    std::set<std::string> devices;
    for (const TestResult& result : results) devices.insert(result.device);
    devices.erase("");
    if (!devices.empty()) text += " on " + join({devices.begin(), devices.end()}, " and ");
    if (updated() > 0) text += fmt::format("; {} written", counted(updated(), "golden"));
    return text;
}

std::string failure_text(const TestCase& test, const TestResult& result) {
    std::vector<std::string> lines = result.reasons;
    if (result.verdict == Verdict::skipped) return join(lines, "\n");
    if (!result.explanation.empty())
        lines.push_back(fmt::format("\n{}\n", trim(result.explanation)));
    if (!result.golden_png.empty()) lines.push_back("golden:     " + result.golden_file);
    if (!result.actual_file.empty()) lines.push_back("actual:     " + result.actual_file);
    if (!result.difference_file.empty()) lines.push_back("difference: " + result.difference_file);
    lines.push_back(fmt::format("{:12}{}", command_label(test) + ":", test.command));
    return join(lines, "\n");
}

nlohmann::ordered_json run_json(const SuiteRun& run) {
    nlohmann::ordered_json object{{"suite", run.suite.string()}};
    for (const Verdict verdict :
         {Verdict::passed, Verdict::failed, Verdict::broken, Verdict::skipped}) {
        object[std::string(verdict_name(verdict))] = run.count(verdict);
    }
    object["updated"] = run.updated();
    object["milliseconds"] = run.milliseconds;
    object["tests"] = nlohmann::ordered_json::array();
    for (size_t i = 0; i < run.cases.size(); ++i) {
        object["tests"].push_back(test_json(run.cases[i], run.results[i]));
    }
    return object;
}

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
