// The built-in examples that are programs, each with its lesson.
#include "program/examples.h"

#include "program/debugging.h"

namespace nancast::test {
namespace {

class ProgramExamples : public OnProgramDevice {
protected:
    static int line_in(const char* example, std::string_view part) {
        return line_holding(program::find_program_example(example)->text, part);
    }
};
NANCAST_ON_PTX_DEVICES(ProgramExamples);

TEST_P(ProgramExamples, TheCrossProductNeverWritesItsThirdElement) {
    const ProgramReport report = explain({"--example", "cross-program"});
    const Report finding = report.only_finding();
    EXPECT_EQ(finding.at("cause"), "uninitialised");
    EXPECT_EQ(finding.at("variable"), "h[2]");
    EXPECT_EQ(finding.at("line"), line_in("cross-program", "a[0] * b[0] + a[1]"));
    EXPECT_EQ(report.json.at("picture").at("buffer"), "distances.data");
}

TEST_P(ProgramExamples, AnAssertionHasTheUnwrittenElementBehindIt) {
    const ProgramReport report = explain({"--example", "unwritten-assert"});
    const Report finding = report.only_finding();
    EXPECT_EQ(finding.at("cause"), "assertion");
    EXPECT_EQ(finding.at("line"), line_in("unwritten-assert", "a[i] * 10"));
    EXPECT_EQ(finding.at("variable"), "a[0]");
    EXPECT_EQ(report.json.at("program").at("exit_status"), 1);
    EXPECT_CONTAINS(report.err, "device-side assert triggered");
}

TEST_P(ProgramExamples, AThreadsStoryHasEachLinesIntegers) {
    const auto story = [](const char* launch) {
        const ProgramReport report =
            explain({"--example", "cell-program", "--thread", "0,0,0", "--launch", launch});
        EXPECT_EQ(report.findings(), Report::array());
        EXPECT_CONTAINS(report.err, "Z-order: 1251\nraster order: 725\n");
        return report.json.at("thread");
    };
    EXPECT_EQ(story("0").at("stores").at(0).at("value").at("value"), "1251");
    const Report raster = story("1");
    EXPECT_EQ(raster.at("stores").at(0).at("value").at("value"), "725");
    std::map<int, std::string> last_of_line;
    for (const Report& step : raster.at("values"))
        last_of_line[step.at("stack").at(0).at("line")] = step.at("result").at("value");
    EXPECT_EQ(last_of_line[line_in("cell-program", "unsigned x =")], "5");
    EXPECT_EQ(last_of_line[line_in("cell-program", "unsigned y =")], "13");
    EXPECT_EQ(last_of_line[line_in("cell-program", "unsigned z =")], "2");
}

TEST_P(ProgramExamples, ConstantsThatWereNeverSetGetANote) {
    const ProgramReport set = explain({"--example", "constant-program"});
    EXPECT_EQ(set.findings(), Report::array());
    EXPECT_EQ(set.json.at("notes"), Report::array());
    EXPECT_CONTAINS(set.err, "180\n");

    const ProgramReport unset = explain({"--example", "constant-program", "--", "unset"});
    EXPECT_EQ(unset.findings(), Report::array());
    EXPECT_CONTAINS(unset.json.at("notes").dump(), "hi and lo");
    EXPECT_CONTAINS(unset.json.at("notes").dump(), "initial zeros");
    EXPECT_CONTAINS(unset.err, "90\n");
}

TEST_P(ProgramExamples, CubsScanIsSoundAndItsNanComesFromTheHostsCopy) {
    const ProgramReport sound = explain({"--example", "scan-program"});
    EXPECT_EQ(sound.findings(), Report::array());
    EXPECT_CONTAINS(sound.err, "the last sum is 446.25, and 0 of 512 are NaN");

    const Report finding = explain({"--example", "scan-program", "--", "nan"}).only_finding();
    EXPECT_EQ(finding.at("cause"), "bad-input");
    EXPECT_EQ(finding.at("line"), line_in("scan-program", "cudaMemcpyHostToDevice"));
    EXPECT_CONTAINS(finding.at("summary").get<std::string>(), "byte 1200");
}

}  // namespace
}  // namespace nancast::test
