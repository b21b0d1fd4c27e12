#include "golden/result.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "raycast/request/options.h"

namespace nancast {

void TestResult::mark_broken(std::string reason) {
    verdict = Verdict::broken;
    reasons.insert(reasons.begin(), std::move(reason));
    update = GoldenUpdate::none;
}

std::string_view verdict_name(Verdict verdict) {
    constexpr std::array<std::string_view, 4> names{"passed", "failed", "broken", "skipped"};
    return names[static_cast<size_t>(verdict)];
}

size_t SuiteRun::count(Verdict verdict) const {
    return static_cast<size_t>(std::ranges::count(results, verdict, &TestResult::verdict));
}

size_t SuiteRun::updated() const {
    const auto kept = std::ranges::count(results, GoldenUpdate::none, &TestResult::update);
    return results.size() - static_cast<size_t>(kept);
}

std::string SuiteRun::summary() const {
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
    lines.push_back("view it:    " + command_line("view", test.request));
    return join(lines, "\n");
}

}  // namespace nancast
