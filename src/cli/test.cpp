#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/activity.h"
#include "base/inputs.h"
#include "base/text.h"
#include "cli/command.h"
#include "golden/reports.h"
#include "golden/run.h"
#include "raycast/request/options.h"

namespace nancast {
namespace {

std::string_view result_label(const TestResult& result) {
    if (result.verdict == Verdict::failed) return "FAILED";
    if (result.verdict == Verdict::broken) return "BROKEN";
    if (result.verdict == Verdict::skipped) return "skipped";
    if (result.update == GoldenUpdate::created) return "created";
    return result.update == GoldenUpdate::rewritten ? "updated" : "ok";
}

/// A test's line, and under it whatever the user must read. A note is told only once.
void print_result(std::FILE* stream, const TestCase& test, const TestResult& result,
                  std::set<std::string>& told) {
    const auto print_indented = [&](std::string_view text) {
        for (const std::string_view line : split(text, '\n'))
            fmt::print(stream, "{}{}\n", line.empty() ? "" : "    ", line);
    };
    std::string where = result.device;
    if (!result.ran.empty()) where += ", which ran " + result.ran;
    if (result.verdict == Verdict::passed && result.changes.empty() && result.edge_pixels > 0) {
        where += fmt::format("; {} across an edge", counted(result.edge_pixels, "pixel"));
    }
    fmt::print(stream, "{:<7} {}{}\n", result_label(result), test.id(),
               where.empty() ? "" : "  (" + where + ")");
    for (const std::string& note : result.notes) {
        if (told.insert(note).second) print_indented(note);
    }
    if (result.update != GoldenUpdate::none) {
        const std::string why = join(result.changes, "; ");
        print_indented("wrote " + result.golden_file + (why.empty() ? "" : ": " + why));
    }
    if (result.verdict != Verdict::passed) print_indented(failure_text(test, result));
    std::fflush(stream);
}

/// Makes the folder of an output now, so that a bad path costs no run.
Path ready_output(const Path& file) {
    if (file.has_parent_path()) make_folder(file.parent_path());
    require_writable(file);
    return file;
}

/// Takes the whole suite, so that the tests that this run leaves out keep their files too.
void note_suite_inputs(const Suite& suite) {
    for (const TestCase& test : suite.cases) {
        note_inputs_of(test.request);
        for (const Path& source : test.program.files) note_input(source);
        for (const DeviceKind device : {DeviceKind::gpu, DeviceKind::cpu, DeviceKind::emulator})
            note_input(suite.golden_folder() / test.golden_name(device));
    }
}

RunOptions run_options_of(const Invocation& call, const Suite& suite) {
    RunOptions options;
    options.update = call.has("update");
    options.thumbnails = call.has("report");
    options.output_folder = call.value("output").value_or(
        call.value("report").value_or(suite.file.parent_path() / "nancast-results"));
    options.device = call.parsed("device", parse_device).value_or(std::nullopt);
    return options;
}

int list_tests(const Suite& suite, bool json) {
    Json tests = Json::array();
    for (const TestCase& test : suite.cases) {
        tests.push_back({{"name", test.name}, {"variant", test.variant}, {"line", test.line}});
        if (!json) fmt::print("{}\n", test.id());
    }
    if (json) print_json({{"suite", suite.file.string()}, {"tests", tests}});
    return 0;
}

void print_ending(std::FILE* stream, const SuiteRun& run, const Path& page) {
    constexpr size_t most_named = 10;
    std::vector<std::string> names;
    for (size_t i = 0; i < run.cases.size(); ++i) {
        const Verdict verdict = run.results[i].verdict;
        if (verdict == Verdict::failed || verdict == Verdict::broken)
            names.push_back(run.cases[i].id());
    }
    if (names.size() > most_named) {
        names[most_named] = fmt::format("and {} more", names.size() - most_named);
        names.resize(most_named + 1);
    }
    fmt::print(stream, "\n{}\n", run.summary());
    for (const std::string& name : names) fmt::print(stream, "    {}\n", name);
    if (!page.empty()) fmt::print(stream, "report: {}\n", page.string());
}

int run_test(Invocation& call) {
    if (call.operand.empty()) fail("test needs a suite: nancast test SUITE.toml");
    for (const char* option : {"report", "junit", "output"}) {
        if (call.value(option) == "") fail("--{}: the value is empty", option);
    }
    Suite suite = read_suite(call.operand);
    note_suite_inputs(suite);
    suite.cases = select_cases(suite.cases, call.values("filter"),
                               parse_shard(call.value("shard").value_or("1/1")));
    const RunOptions options = run_options_of(call, suite);
    if (call.has("list")) return list_tests(suite, call.json);
    const std::optional<std::string> report = call.value("report"), junit = call.value("junit");
    const Path page = report ? ready_output(Path(*report) / "index.html") : Path();
    if (junit) ready_output(*junit);

    std::FILE* stream = call.json ? stderr : stdout;
    const std::string total = std::to_string(suite.cases.size());
    size_t done = 0;
    std::set<std::string> told;
    bool any_ran = false;
    const auto listener = [&](const TestCase& test, const TestResult& result) {
        if (result.device_missing && options.device && !any_ran) {
            fail_device("no test ran, for want of the {} device: {}", device_name(*options.device),
                        result.reasons.front());
        }
        any_ran = any_ran || !result.device.empty();
        fmt::print(stream, "[{:>{}}/{}] ", ++done, total.size(), total);
        print_result(stream, test, result, told);
    };
    const Activity activity("running the tests");
    const SuiteRun run = run_suite(suite, options, make_device, listener);
    if (!run.cases.empty() && run.count(Verdict::skipped) == run.cases.size()) {
        fail("no test ran: each needs the gpu or the emulator");
    }
    if (report) write_output(page, html_report(run));
    if (junit) write_output(*junit, junit_report(run));
    print_ending(stream, run, page);
    if (call.json) print_json(run_json(run));

    if (std::ranges::any_of(run.results, &TestResult::device_missing)) return 3;
    return run.count(Verdict::failed) + run.count(Verdict::broken) > 0 ? 1 : 0;
}

const CommandRegistration test_command(
    {"test",
     "Run a suite of golden-image tests",
     {"SUITE", "A .toml file; its goldens are in golden/ beside it"},
     SharedOptions::none,
     {{"update", 0, "", "Write the goldens that are missing or differ"},
      {"filter", 0, "PATTERN",
       "Only the tests whose NAME.VARIANT holds this text or fits this glob"},
      {"shard", 0, "I/N", "Only every Nth test, from the Ith; I counts from 1"},
      {"list", 0, "", "Name the tests, and run none"},
      {"device", 0, "NAME", "gpu, cpu or emulator, in place of each test's own; or auto"},
      {"report", 0, "DIR", "Write DIR/index.html, one self-contained page"},
      {"junit", 0, "FILE", "Write JUnit XML, for a CI server"},
      {"output", 'o', "DIR",
       "For a failure's images; else the report's DIR, or nancast-results/ beside the suite"}},
     "nancast test suite.toml --update\n"
     "nancast test suite.toml --filter bunny --report report\n"
     "nancast test suite.toml --device emulator --shard 2/4 --junit junit.xml",
     run_test});

}  // namespace
}  // namespace nancast
