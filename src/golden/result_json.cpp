#include <nlohmann/json.hpp>

#include "golden/result.h"
#include "raycast/request/options.h"

namespace nancast {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PixelPosition, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counts, hit, nan, inf, hidden, uninitialised)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TestResult, verdict, reasons, explanation, device_missing,
                                   device_lost, milliseconds, device, ran, made_with, notes, counts,
                                   golden_file, golden_made_with, update, changes, edge_pixels,
                                   largest_error, worst, golden_png, actual_png, difference_png,
                                   thumbnail_png, actual_file, difference_file)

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
