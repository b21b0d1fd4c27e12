// A program whose results are wrong and finite.
#include "program/debugging.h"

namespace nancast::test {
namespace {

class ProgramPrecision : public OnProgramDevice {};
NANCAST_ON_PTX_DEVICES(ProgramPrecision);

TEST_P(ProgramPrecision, AnErrorIsFollowedThroughSharedMemoryAndAShuffle) {
    const std::string file = program_case("variance.cu");
    const Report finding = explain({file, "--precision", "--", "3000"}).only_finding();
    EXPECT_EQ(finding.at("cause"), "lost-precision");
    EXPECT_EQ(finding.at("line"), line_holding(read_file(file), "// cancels"));
    EXPECT_EQ(
        run_program(command("explain", {file, "--fail-on", "precision", "--", "3000"})).status, 1);
    EXPECT_EQ(explain({file, "--precision", "--", "1"}).findings(), Report::array());
}

}  // namespace
}  // namespace nancast::test
