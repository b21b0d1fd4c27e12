#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "golden/case.h"
#include "raycast/frame.h"

namespace nancast {

/// `broken` could not be rendered or stored; `skipped` is for a device that can't run the test.
enum class Verdict { passed, failed, broken, skipped };

enum class GoldenUpdate { none, created, rewritten };

struct TestResult {
    Verdict verdict = Verdict::passed;
    std::vector<std::string> reasons;  ///< Why it did not pass, a sentence each.
    std::string explanation;           ///< Of its NaNs and unwritten values.
    bool device_missing = false;
    bool device_lost = false;
    double milliseconds = 0;

    std::string device;  ///< Empty if none was found.
    std::string ran;     ///< The variant that ran, where it is not the one asked for.
    std::string made_with;
    std::vector<std::string> notes;
    Counts counts;

    std::string golden_file;
    std::string golden_made_with;
    GoldenUpdate update = GoldenUpdate::none;
    std::vector<std::string> changes;  ///< Why the golden is rewritten.
    size_t edge_pixels = 0;
    int largest_error = 0;
    PixelPosition worst{-1, -1};

    /// The bytes of PNG files; each is empty unless the result needs it.
    std::string golden_png, actual_png, difference_png, thumbnail_png;
    std::string actual_file, difference_file;

    void mark_broken(std::string reason);
};

/// A result as bytes, for the pipe from the process that runs the tests.
std::string pack_result(const TestResult& result);
TestResult unpack_result(std::string_view bytes);

std::string_view verdict_name(Verdict verdict);

/// A finished run; `results[i]` belongs to `cases[i]`.
struct SuiteRun {
    Path suite;
    std::vector<TestCase> cases;
    std::vector<TestResult> results;
    double milliseconds = 0;

    size_t count(Verdict verdict) const;
    size_t updated() const;

    /// "98 passed, 2 failed in 1.4 s on gpu".
    std::string summary() const;
};

/// The reasons, the explanation, the images' paths and the viewer's command, as lines.
std::string failure_text(const TestCase& test, const TestResult& result);

nlohmann::ordered_json run_json(const SuiteRun& run);

}  // namespace nancast
