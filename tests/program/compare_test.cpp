#include <nlohmann/json.hpp>

#include "compile/nvcc.h"
#include "support/devices.h"
#include "support/files.h"
#include "support/process.h"

namespace nancast::test {
namespace {

class ComparedProgram : public OnDevice {
protected:
    using Json = nlohmann::json;
    using Names = std::vector<std::string>;

    void SetUp() override {
        if (find_nvccs().empty()) GTEST_SKIP() << "there is no nvcc";
        OnDevice::SetUp();
    }

    static Outcome compare(const std::string& mode, Names words = {}) {
        words.insert(words.begin(), {"compare", source_path("tests/program/programs/switches.cu"),
                                     "--device", device_word()});
        words.insert(words.end(), {"--", mode});
        return run_nancast(words);
    }

    static Json report_of(const Outcome& outcome) {
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return Json::parse(outcome.out);
    }

    static void expect_contraction_named() {
        const ScratchFolder folder;
        const Json report = report_of(compare("leg", {"--json", "-o", folder / "sheet.png"}));
        EXPECT_EQ(report["responsible"], Names({"debug", "fmad"}));
        EXPECT_EQ(report["program"]["launches"], 1);
        EXPECT_EQ(report["variants"][0]["nan"], 29);
        EXPECT_EQ(report["variants"][2]["name"], "strict");
        EXPECT_EQ(report["variants"][2]["nan"], 0);
        EXPECT_TRUE(read_file(folder / "sheet.png").starts_with("\x89PNG"));
    }

    static void expect_last_launch_compared() {
        const std::string text = compare("shrink").out;
        EXPECT_CONTAINS(text, "how the program ends: none\n");
        EXPECT_CONTAINS(text, "Switches that change values: ftz\n");
        EXPECT_CONTAINS(text, "values[0] is 0, not 7.89e-43, after launch 69 (shrink)");
        EXPECT_CONTAINS(text, "line 1 is 'the first is zero', not 'the first is positive'");
    }

    static void expect_rounding_and_pointers_excused() {
        const Json report = report_of(compare("third", {"--json"}));
        EXPECT_EQ(report["variants"][2]["differing"], 19);
        EXPECT_EQ(report["responsible"], Names());
        EXPECT_EQ(report["changes_values"], Names());
        EXPECT_EQ(report["differs_from_itself"], false);
    }

    static void expect_failed_assert_named() {
        const Outcome outcome = compare("check", {"--fail-on", "inf"});
        EXPECT_EQ(outcome.status, 1);
        EXPECT_CONTAINS(outcome.out, "how the program ends: debug\n");
        EXPECT_CONTAINS(outcome.out, "status 1, after an assert or a fault in check");
        EXPECT_CONTAINS(outcome.out, "switches.cu -- check\n");
    }

    static void expect_divergence_found() {
        const Json against = report_of(
            run_nancast({"explain", source_path("tests/program/programs/switches.cu"), "--device",
                         device_word(), "--against", "strict", "--json", "--", "leg"}))["against"];
        EXPECT_EQ(against["line"], 18);
        EXPECT_EQ(against["replays_match"], true);
        EXPECT_EQ(against["ours"]["operation"], "sqrt");
        EXPECT_EQ(against["stores"][0]["bits"], "0x00000000");
    }

    static void expect_clock_excused() {
        const Json report = report_of(compare("clock", {"--json"}));
        EXPECT_EQ(report["differs_from_itself"], true);
        EXPECT_EQ(report["responsible"], Names());
        EXPECT_EQ(report["changes_values"], Names());
    }
};

// These are one test, since tests that run side by side would each make the same eight builds.
TEST_P(ComparedProgram, BlamesOnlyTheSwitchThatMatters) {
    expect_contraction_named();
    expect_last_launch_compared();
    expect_rounding_and_pointers_excused();
    expect_failed_assert_named();
    expect_clock_excused();
    expect_divergence_found();
}

TEST_P(ComparedProgram, RefusesTheRayCastersSwitches) {
    const Outcome outcome = compare("leg", {"--variants", "reference"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_CONTAINS(outcome.err, "precision=double is the ray caster's");
}

TEST_P(ComparedProgram, AnswersTheExamples) {
    if (!is_thorough()) GTEST_SKIP() << "each takes eight builds; set NANCAST_TEST_THOROUGH=1";
    const auto text_of = [](const std::string& example) {
        return run_nancast({"compare", "--example", example, "--device", device_word()}).out;
    };
    EXPECT_CONTAINS(text_of("cross-program"), "how the program ends: debug\n");
    EXPECT_CONTAINS(text_of("unwritten-assert"), "how the program ends: debug\n");
    EXPECT_CONTAINS(text_of("cell-program"), "No switch changes the output.");
}

NANCAST_ON_PTX_DEVICES(ComparedProgram);

}  // namespace
}  // namespace nancast::test
