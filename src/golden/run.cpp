#include "golden/run.h"

#include <algorithm>
#include <thread>

#include "base/stopwatch.h"
#include "golden/case_runner.h"
#include "golden/isolation.h"

namespace nancast {
namespace {

/// About 2 GB of frames.
constexpr size_t most_pixels_under_way = 60'000'000;

size_t tests_at_once(const Suite& suite) {
    size_t largest = 1;
    for (const TestCase& test : suite.cases) {
        largest = std::max(largest, test.request.size.value_or(Job().size).area());
    }
    // Not `thread_count`: the parent must not start the thread pool before it forks.
    const size_t cores = std::max(2U, std::thread::hardware_concurrency());
    return std::clamp<size_t>(most_pixels_under_way / largest, 1, std::min<size_t>(cores, 32));
}

/// With no image, removes the one that an earlier run left. Returns the path, if it has an image.
std::string replace_image(const Path& file, const std::string& png) {
    if (png.empty()) {
        std::error_code ignored;
        std::filesystem::remove(file, ignored);
        return "";
    }
    make_folder(file.parent_path());
    write_file(file, png);
    return file;
}

void store_images(const TestCase& test, const Path& folder, TestResult& result) {
    const auto store = [&](const char* suffix, const std::string& png) {
        const bool wanted = result.verdict == Verdict::failed;
        return replace_image(folder / (test.file_stem() + suffix), wanted ? png : "");
    };
    try {
        if (result.update != GoldenUpdate::none)
            replace_image(result.golden_file, result.actual_png);
    } catch (const Error& error) {
        result.mark_broken(error.what());
    }
    try {
        result.actual_file = store(".actual.png", result.actual_png);
        result.difference_file = store(".diff.png", result.difference_png);
    } catch (const Error& error) {
        result.reasons.emplace_back(error.what());
    }
}

}  // namespace

SuiteRun run_suite(const Suite& suite, const RunOptions& options, const DeviceFactory& factory,
                   const ResultListener& listener) {
    const Stopwatch stopwatch;
    SuiteRun run{suite.file, suite.cases, {}};
    // Stays untouched here, so that each child starts with a fresh copy.
    CaseRunner runner(factory, suite.golden_folder(), options);
    run_isolated({.count = suite.cases.size(),
                  .threads = tests_at_once(suite),
                  .run = [&](size_t index) { return runner.run(suite.cases[index]); },
                  .finish =
                      [&](size_t index, TestResult result) {
                          store_images(suite.cases[index], options.output_folder, result);
                          listener(suite.cases[index], result);
                          run.results.push_back(std::move(result));
                      }});
    run.milliseconds = stopwatch.milliseconds();
    return run;
}

}  // namespace nancast
