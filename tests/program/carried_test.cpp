// Values that reach a kernel by a detour, or only look like NaN.
#include "base/error.h"
#include "program/debugging.h"

namespace nancast::test {
namespace {

class CarriedValues : public OnProgramDevice {
protected:
    static ProgramReport explain_carried(const std::string& name) {
        return explain({program_case("carried.cu"), "--", name});
    }
    static int line_of(std::string_view comment) {
        return line_holding(read_file(program_case("carried.cu")), comment);
    }
    static bool passes(const Report& finding, std::string_view comment) {
        return std::ranges::count(chain_lines(finding), line_of(comment)) > 0;
    }
};
NANCAST_ON_PTX_DEVICES(CarriedValues);

TEST_P(CarriedValues, AConstantIsNamedWithItsCopy) {
    const Report finding = explain_carried("constant").only_finding();
    EXPECT_EQ(finding.at("line"), line_of("// the settings"));
    EXPECT_CONTAINS(finding.at("summary").get<std::string>(), "settings.dt is nan");
}

TEST_P(CarriedValues, AnInfIsFollowedThroughAPairOfHalvesAndThroughACopy) {
    EXPECT_TRUE(passes(explain_carried("halves").only_finding(), "// the gain"));
    EXPECT_TRUE(passes(explain_carried("copied").only_finding(), "// the inverse"));
}

TEST_P(CarriedValues, OneLineThatReadsManyNansLeadsToEachOfTheirOrigins) {
    const ProgramReport report = explain_carried("mixed");
    std::vector<std::string> origins;
    for (const Report& finding : report.findings())
        origins.push_back(finding.at("operation").get<std::string>() +
                          finding.at("threads").dump());
    EXPECT_EQ(origins, (Words{"logf16", "sqrt12", "copy4"}));
    const ProgramReport last =
        explain({program_case("carried.cu"), "--launch", "1", "--thread", "27", "--", "mixed"});
    EXPECT_EQ(last.only_finding().at("line"), line_of("// the root"));
}

TEST_P(CarriedValues, AThreadOutsideTheSampleLeadsToItsOwnOrigin) {
    const ProgramReport report = explain({program_case("carried.cu"), "--launch", "1", "--block",
                                          "1", "--thread", "27", "--", "wide"});
    EXPECT_CONTAINS(report.json.at("notes").dump(), "from more than one place");
    EXPECT_EQ(report.only_finding().at("line"), line_of("// the root"));
}

TEST_P(CarriedValues, ASurfaceIsAnOutput) {
    const Report finding = explain_carried("surface").only_finding();
    EXPECT_EQ(finding.at("line"), line_of("// the height"));
    EXPECT_EQ(finding.at("threads"), 2);
    EXPECT_EQ(finding.at("hidden"), false);
}

TEST_P(CarriedValues, IntegersAndSentinelsAreNoFindings) {
    const ProgramReport report = explain_carried("meant");
    EXPECT_EQ(report.findings(), Report::array());
    EXPECT_EQ(report.json.at("program").at("unchecked"), Report::array());
}

TEST_P(CarriedValues, ARefusedLaunchIsListed) {
    const Report unchecked = explain_carried("refused").json.at("program").at("unchecked");
    ASSERT_EQ(unchecked.size(), 1U);
    EXPECT_EQ(unchecked[0].at("kernel"), "invert");
    EXPECT_CONTAINS(unchecked[0].at("reason").get<std::string>(), "refused");
}

TEST_P(CarriedValues, AFunctionPointerFromAnEarlierLaunchIsFollowedOrListed) {
    const ProgramReport report = explain_carried("pointer");
    EXPECT_CONTAINS(report.err, "the eighth is nan");
    if (GetParam() == DeviceKind::gpu) {
        EXPECT_EQ(report.json.at("program").at("unchecked").at(0).at("kernel"), "call_back");
    } else {
        EXPECT_EQ(report.only_finding().at("line"), line_of("// the callback"));
    }
}

TEST_P(CarriedValues, AFreedBufferIsNamedWithItsFree) {
    const Report finding = explain_carried("freed").only_finding();
    EXPECT_EQ(finding.at("cause"), "out-of-bounds");
    EXPECT_CONTAINS(
        finding.at("summary").get<std::string>(),
        fmt::format("freed at {}:{}", program_case("carried.cu"), line_of("// the free")));
}

}  // namespace
}  // namespace nancast::test
