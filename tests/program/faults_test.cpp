// What is found in whole programs, and what must not be.
#include <algorithm>

#include "program/debugging.h"

namespace nancast::test {
namespace {

class ProgramFaults : public OnProgramDevice {
protected:
    /// Explains a file of cases/, after checking that its twin has nothing to report.
    ProgramReport explain_case(const std::string& name) {
        const ProgramReport twin = explain({program_case("all.cu"), "--", name + ".fixed"});
        EXPECT_EQ(twin.findings(), Report::array());
        EXPECT_EQ(twin.json.at("notes"), Report::array());
        EXPECT_EQ(twin.json.at("program").at("unchecked"), Report::array());
        EXPECT_PRED_FORMAT2(testing::IsSubstring, "\n0 of ", "\n" + twin.err);

        const std::string file = program_case(name + ".cu");
        marked_line = line_holding(read_file(file), "// HERE");
        ProgramReport report = explain({program_case("all.cu"), "--", name});
        for (const Report& finding : report.findings()) EXPECT_EQ(finding.at("file"), file);
        return report;
    }

    static void expect_sound(const std::string& name, const std::string& output) {
        const ProgramReport report = explain(assorted(name));
        EXPECT_EQ(report.findings(), Report::array()) << name;
        EXPECT_EQ(report.json.at("program").at("unchecked"), Report::array());
        EXPECT_CONTAINS(report.err, output);
    }

    static void expect_dome(const Words& options) {
        const ProgramReport report = explain(assorted("virtual", options));
        const Report finding = report.only_finding();
        expect_assorted(finding, "invalid-operation", "// the dome");
        EXPECT_EQ(finding.at("threads"), 2);
        EXPECT_EQ(finding.at("operands").at(0).at("value"), "-57");
        EXPECT_CONTAINS(report.err, "4 27.839\n");
    }

    int marked_line = 0;
};
NANCAST_ON_PTX_DEVICES(ProgramFaults);

TEST_P(ProgramFaults, AFloatIsSeenWhereTheDebugBuildCopiesItAsAnInteger) {
    const std::string file = program_case("copied.cu");
    const ProgramReport report = explain({file, "--variant", "debug"});
    std::set<int> lines;
    for (const Report& finding : report.findings()) {
        EXPECT_EQ(finding.at("hidden"), false);
        lines.insert(finding.at("line").get<int>());
    }
    const std::string text = read_file(file);
    EXPECT_EQ(lines, (std::set{line_holding(text, "// root"), line_holding(text, "// logarithm")}));
}

TEST_P(ProgramFaults, PerspectiveDividesByASumThatCancels) {
    const ProgramReport report = explain_case("perspective");
    int pixels = 0;
    for (const Report& finding : report.findings()) {
        EXPECT_EQ(finding.at("chain").at(0).at("remark"), "cancels to zero");
        EXPECT_EQ(finding.at("chain").at(1).at("operation"), "div");
        EXPECT_EQ(chain_lines(finding).at(1), marked_line);
        pixels += finding.at("pixels").get<int>();
    }
    EXPECT_EQ(pixels, 7);
    EXPECT_CONTAINS(report.err, "7 of 64 values are NaN");
}

TEST_P(ProgramFaults, StickyFramesStartInTheFirstLaunchOfLight) {
    const ProgramReport report = explain_case("sticky-frames");
    const Report finding = report.only_finding();
    EXPECT_EQ(finding.at("line"), marked_line);
    EXPECT_EQ(finding.at("operation"), "sqrt");
    EXPECT_EQ(finding.at("kernel"), "light");
    EXPECT_EQ(finding.at("launch"), 0);
    EXPECT_EQ(finding.at("threads"), 13);
    EXPECT_EQ(report.json.at("program").at("launches"), 32);
    EXPECT_CONTAINS(report.err, "13 of 64 values are NaN");
}

TEST_P(ProgramFaults, MaskedSoftmaxSubtractsInfinitiesOfAnotherLane) {
    const Report finding = explain_case("masked-softmax").only_finding();
    EXPECT_EQ(finding.at("line"), marked_line);
    EXPECT_EQ(finding.at("operation"), "sub");
    for (const size_t i : {0U, 1U}) EXPECT_EQ(finding.at("operands").at(i).at("value"), "-inf");
    EXPECT_EQ(finding.at("threads"), 32);
    EXPECT_CONTAINS(finding.at("chain").dump(), "by a shuffle");
}

TEST_P(ProgramFaults, HalfDensityIsFollowedToAnEarlierLaunchsOverflow) {
    const Report finding = explain_case("half-density").only_finding();
    EXPECT_EQ(finding.at("kernel"), "march");
    EXPECT_EQ(finding.at("summary"), "0 * Inf makes NaN");
    EXPECT_EQ(finding.at("threads"), 4);
    EXPECT_CONTAINS(finding.at("chain").at(0).at("remark").get<std::string>(), "overflows");
    EXPECT_EQ(chain_lines(finding).at(0), marked_line);
}

TEST_P(ProgramFaults, PaddedChannelNamesTheUnwrittenElement) {
    const Report finding = explain_case("padded-channel").only_finding();
    EXPECT_EQ(finding.at("cause"), "uninitialised");
    EXPECT_EQ(finding.at("line"), marked_line);
    EXPECT_EQ(finding.at("variable"), "color[3]");
}

TEST_P(ProgramFaults, SharedHaloNamesTheUnwrittenCell) {
    const Report finding = explain_case("shared-halo").only_finding();
    EXPECT_EQ(finding.at("cause"), "uninitialised");
    EXPECT_EQ(finding.at("line"), marked_line);
    EXPECT_EQ(finding.at("variable"), "row[18]");
    EXPECT_EQ(finding.at("block"), Report({1, 0, 0}));
}

// Whether the race also makes a NaN depends on the order of the warps.
TEST_P(ProgramFaults, TileRaceHasTheStoreAndTheLoad) {
    const Report finding = explain_case("tile-race").findings().at(0);
    EXPECT_EQ(finding.at("cause"), "race");
    EXPECT_EQ(finding.at("variable"), "tile");
    EXPECT_EQ(chain_lines(finding), (std::vector{marked_line, marked_line + 3}));
}

TEST_P(ProgramFaults, AWritePastAnAllocationIsFound) {
    const Report finding = explain(assorted("overrun")).only_finding();
    expect_assorted(finding, "out-of-bounds", "// past the end");
    EXPECT_EQ(finding.at("thread"), Report({31, 0, 0}));
    EXPECT_CONTAINS(finding.at("summary").get<std::string>(), "byte 128 of out (128 bytes)");
}

TEST_P(ProgramFaults, AnAtomicSumPassesOnItsNanAndIsNoOrigin) {
    expect_sound("sum", "58.825");
    const Report finding = explain(assorted("sum-of-nan")).only_finding();
    expect_assorted(finding, "invalid-operation", "// the share");
    EXPECT_EQ(finding.at("threads"), 2);
    EXPECT_EQ(finding.at("hidden"), false);
}

TEST_P(ProgramFaults, AnAtomicSumNeedsClearedMemory) {
    const Report finding = explain(assorted("sum-not-cleared")).only_finding();
    expect_assorted(finding, "uninitialised", "// the sum");
    EXPECT_EQ(finding.at("variable"), "total[0]");
}

TEST_P(ProgramFaults, IntendedInfsAreNoFindings) {
    expect_sound("inverse", "100\n");
    expect_sound("mask", "1\n");
}

TEST_P(ProgramFaults, IntegersThatLookLikeNanAreNoFindings) {
    expect_sound("integers", "7fbe0000\n");
}

TEST_P(ProgramFaults, VirtualCallsAreFollowed) {
    expect_dome({});
}
TEST_P(ProgramFaults, VirtualCallsAreFollowedUnderDebug) {
    expect_dome({"--variant", "debug"});
}
TEST_P(ProgramFaults, VirtualCallsAreFollowedInRelocatableCode) {
    expect_dome({"--nvcc-flag=-rdc=true"});
}

}  // namespace
}  // namespace nancast::test
