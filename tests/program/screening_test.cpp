// Launches of which the watch runs only the threads that a screen flagged.
#include "program/debugging.h"

namespace nancast::test {
namespace {

class Screening : public OnProgramDevice {
protected:
    /// 8 of the 3,840 levels start at 0.5 and the rest at 9, and each of three launches takes 1.
    static Report only_finding_of(const std::string& name, std::string_view comment) {
        const ProgramReport report = explain({program_case("sparse.cu"), "--", name});
        EXPECT_CONTAINS(report.err, "sum 22972.0");
        Report finding = report.only_finding();
        EXPECT_EQ(finding.at("line"), line_holding(read_file(program_case("sparse.cu")), comment));
        return finding;
    }
};
NANCAST_ON_PTX_DEVICES(Screening);

TEST_P(Screening, ScatteredThreadsAreCountedAndLeaveNoTrace) {
    EXPECT_EQ(only_finding_of("step", "// the root").at("threads"), 3 * 8);
}

TEST_P(Screening, ANanThatIsThrownAwayIsNotCounted) {
    const Report finding = only_finding_of("guarded", "// the clamp");
    EXPECT_EQ(finding.at("threads"), 1);
    EXPECT_EQ(finding.at("hidden"), true);
}

}  // namespace
}  // namespace nancast::test
