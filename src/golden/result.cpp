#include "golden/result.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "raycast/request/options.h"

namespace nancast {
namespace {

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
            {"command", command_line("view", test.request)},
            {"milliseconds", result.milliseconds}};
}

}  // namespace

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

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PixelPosition, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counts, hit, nan, inf, hidden, uninitialised)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TestResult, verdict, reasons, explanation, device_missing,
                                   device_lost, milliseconds, device, ran, made_with, notes, counts,
                                   golden_file, golden_made_with, update, changes, edge_pixels,
                                   largest_error, worst, golden_png, actual_png, difference_png,
                                   thumbnail_png, actual_file, difference_file)

std::string pack_result(const TestResult& result) {
    // Unlike JSON text, CBOR carries strings of any bytes.
    std::string bytes;
    nlohmann::json::to_cbor(nlohmann::json(result), bytes);
    return bytes;
}

TestResult unpack_result(std::string_view bytes) {
    return nlohmann::json::from_cbor(bytes).get<TestResult>();
}

nlohmann::ordered_json run_json(const SuiteRun& run) {
    nlohmann::ordered_json object{{"suite", run.suite.string()}};
    for (const Verdict verdict :
         {Verdict::passed, Verdict::failed, Verdict::broken, Verdict::skipped}) {
        object[std::string(verdict_name(verdict))] = run.count(verdict);
    }
    object["updated"] = run.updated();
    object["milliseconds"] = run.milliseconds;
    for (size_t i = 0; i < run.cases.size(); ++i) {
        object["tests"].push_back(test_json(run.cases[i], run.results[i]));
    }
    return object;
}

}  // namespace nancast
