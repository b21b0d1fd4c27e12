// The compiler writes other PTX for other cards. What nancast says of a kernel must not depend on
// that. These run on the emulator, which takes the PTX of any card.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "generated/generated_kernels.h"
#include "support/files.h"
#include "support/process.h"

namespace nancast::test {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

/// Each test compares its architecture with sm_90, the one that has been run on a GPU.
class Cards : public testing::TestWithParam<const char*> {
protected:
    void SetUp() override {
        const Outcome outcome =
            run({"render", "--size", "1x1", "-o", folder_ / "out.png"}, GetParam());
        const bool is_too_old = outcome.err.find("can't compile for") != std::string::npos;
        if (outcome.status == 3 || is_too_old) GTEST_SKIP() << outcome.err;
    }

    static Outcome run(Words words, const std::string& arch) {
        words.insert(words.end(), {"--device", "emulator", "--arch", arch, "--json"});
        return run_nancast(words);
    }

    static Json report(const Words& words, const std::string& arch = GetParam()) {
        const Outcome outcome = run(words, arch);
        EXPECT_EQ(outcome.status, 0) << arch << ": " << outcome.err;
        return Json::parse(outcome.out, nullptr, false);
    }

    static Json first_finding(const Words& words, const std::string& arch = GetParam()) {
        const Json findings = report(words, arch).at("findings");
        Json first;
        for (const char* key :
             {"cause", "file", "line", "operation", "hidden", "pixels", "variable", "summary"}) {
            if (!findings.empty()) first[key] = findings[0].value(key, Json());
        }
        return first;
    }

    static Words explaining(const std::string& file, const std::string& variant) {
        return {"explain",
                "--size",
                "12x12",
                "--variant",
                variant,
                "--kernel",
                source_path("tests/cards/code") / file};
    }

    ScratchFolder folder_;
};

TEST_P(Cards, EachExampleHasTheSameFirstFinding) {
    const Json examples = Json::parse(run_nancast({"examples", "--json"}).out).at("examples");
    size_t found = 0;
    for (const Json& example : examples) {
        const std::string name = example["name"];
        if (!is_thorough() && name != "unwritten-cross" && name != "cosine-over-one") continue;
        const Words words{"explain",          "--example", name,   "--variant",
                          example["variant"], "--size",    "32x24"};
        const Json expected = first_finding(words, "sm_90");
        EXPECT_EQ(first_finding(words), expected) << name;
        found += !expected.is_null();
    }
    EXPECT_GE(found, 2U);
}

/// Under `strict` no rounding is left to the compiler, so every card must give the same bits.
/// Either of sm_90's builds will do: for one of these functions, NVRTC 13.0's optimised code
/// differs from its own -G code before sm_100, and agrees with it from there on.
TEST_P(Cards, GeneratedKernelsGiveTheSameBits) {
    std::vector<GeneratedFunction> functions;
    for (uint32_t seed = 0; seed < (is_thorough() ? 20 : 2); ++seed) {
        functions.push_back(generate_function(seed, MathUse::approximate));
    }
    const std::string kernel = folder_.write("generated.cu", generated_kernel(functions));
    for (size_t i = 0; i < functions.size(); ++i) {
        const auto frame = [&](const std::string& arch, const std::string& variant) {
            report({"render", "--kernel", kernel, "--param", "0=" + std::to_string(i), "--variant",
                    variant, "--size", "16x16", "-o", folder_ / "frame.npy"},
                   arch);
            return read_file(folder_ / "frame.npy");
        };
        const std::string ours = frame(GetParam(), "strict");
        EXPECT_TRUE(ours == frame("sm_90", "strict") || ours == frame("sm_90", "debug"))
            << "function " << i;
    }
}

INSTANTIATE_TEST_SUITE_P(For, Cards, testing::Values("sm_75", "sm_89", "sm_120"),
                         [](const auto& info) { return info.param; });

class Blackwell : public Cards {};

TEST_P(Blackwell, NamesAnUnwrittenDistance) {
    const Json finding = first_finding(explaining("unwritten-t.cu", "default"));
    EXPECT_EQ(finding.value("summary", ""), "found.t is used, but was never written");
}

TEST_P(Blackwell, TellsACopyOfUnwrittenBytesFromAUse) {
    const Json findings = report(explaining("narrow-members.cu", "debug")).at("findings");
    ASSERT_EQ(findings.size(), 1U) << findings;
    EXPECT_EQ(findings[0].at("variable"), "partly.c[2]");
    EXPECT_EQ(findings[0].at("line"), 16);
}

TEST_P(Blackwell, FollowsANanThroughItsOwnInstructions) {
    for (const auto& [file, line] :
         {std::pair{"aligned-struct.cu", 8}, {"f32x2.cu", 5}, {"max3.cu", 5}}) {
        for (const std::string variant : {"default", "debug"}) {
            const Json finding = first_finding(explaining(file, variant));
            EXPECT_EQ(finding.value("cause", ""), "invalid-operation") << file << " " << variant;
            EXPECT_EQ(finding.value("line", 0), line) << file << " " << variant;
        }
    }
}

TEST_P(Blackwell, NamesADivisionThatItsOptimiserFoldsIntoAnInf) {
    const Json finding = first_finding(explaining("folded-division.cu", "default"));
    EXPECT_EQ(finding.value("cause", ""), "divide-by-zero");
    EXPECT_EQ(finding.value("line", 0), 5);
}

TEST_P(Blackwell, TellsTheSameStoryOfAPixel) {
    Words words{"explain", "--example", "fused-root", "--size", "32x24"};
    const Json pixel = report(words, "sm_90").at("findings").at(0).at("example");
    words.insert(words.end(),
                 {"--pixel", pixel[0].dump() + "," + pixel[1].dump(), "--against", "debug"});
    const Json expected = report(words, "sm_90");
    words.insert(words.end(), {"--repro", folder_ / "repro.cu"});
    const Json actual = report(words);
    for (const char* key : {"findings", "against"}) EXPECT_EQ(actual.at(key), expected.at(key));
    EXPECT_CONTAINS(read_file(folder_ / "repro.cu"), GetParam());
}

TEST_P(Blackwell, CompareNamesTheSameSwitch) {
    if (!is_thorough()) GTEST_SKIP() << "NANCAST_TEST_THOROUGH is not set";
    const Words words{"compare", "--example", "fused-root", "--size", "32x24"};
    EXPECT_EQ(report(words).at("responsible"), report(words, "sm_90").at("responsible"));
}

INSTANTIATE_TEST_SUITE_P(For, Blackwell, testing::Values("sm_120"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace nancast::test
