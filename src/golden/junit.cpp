#include "base/text.h"
#include "golden/markup.h"
#include "golden/reports.h"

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

}  // namespace nancast
