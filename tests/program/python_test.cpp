// PyTorch extensions, and CuPy's and Triton's kernels. They need a GPU, and a Python that has them.
#include "program/debugging.h"

namespace nancast::test {
namespace {

class PythonProgram : public OnProgramDevice {
protected:
    static bool lacks(const std::string& package) {
        return run_program({"python3", "-c", "import " + package}).status != 0;
    }

    static Outcome in(const Path& folder, Words words) {
        words.insert(words.begin(), {"env", "-C", folder, "PYTHONDONTWRITEBYTECODE=1"});
        return run_program(words);
    }

    static ProgramReport explain_in(const Path& folder, const std::string& script) {
        const Outcome outcome =
            in(folder, command("explain", {"--json", "--", "sh", "-c", script}));
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return report_of(outcome);
    }

    void expect_at(const Report& finding, const char* cause, const char* file,
                   const char* comment) const {
        EXPECT_EQ(finding.at("cause"), cause);
        EXPECT_EQ(finding.at("file"), file);
        EXPECT_EQ(finding.at("line"), line_holding(read_file(scripts / file), comment));
    }

    const Path scripts = source_path("tests/program/python");
};
NANCAST_ON_THESE_DEVICES(PythonProgram, DeviceKind::gpu);

TEST_P(PythonProgram, AnExtensionsFaultsAreFoundInsidePyTorchsAllocations) {
    if (lacks("torch")) GTEST_SKIP() << "there is no PyTorch";
    const ProgramReport report = explain_in(scripts, "python3 intersect.py determinants");
    expect_at(report.only_finding(), "uninitialised", "intersect.cu", "// the determinant");
    EXPECT_EQ(report.only_finding().at("variable"), "h[2]");
    EXPECT_FALSE(report.json.at("program").at("unchecked").empty());

    expect_at(explain_in(scripts, "python3 intersect.py empty").only_finding(), "uninitialised",
              "intersect.cu", "// the sum");
    const Report given = explain_in(scripts, "python3 intersect.py given").only_finding();
    EXPECT_EQ(given.at("cause"), "bad-input");
    EXPECT_CONTAINS(given.at("summary").get<std::string>(), "x[5]");
}

TEST_P(PythonProgram, ATrainingLoopKeepsItsResultsAndItsProfiler) {
    if (lacks("torch")) GTEST_SKIP() << "there is no PyTorch";
    copy(scripts, scratch.path());
    const Outcome plain = in(scratch.path(), {"env", "TORCH_EXTENSIONS_DIR=" + scratch / "build",
                                              "python3", "intersect.py", "training"});
    ASSERT_TRUE(plain.out.ends_with("profiled True\n")) << plain.err;
    const ProgramReport report = explain_in(scratch.path(), "python3 intersect.py training");
    EXPECT_EQ(report.findings(), Report::array());
    EXPECT_CONTAINS(report.err, plain.out);
}

TEST_P(PythonProgram, SetupPyBuildsOutsideItsFolder) {
    if (lacks("torch")) GTEST_SKIP() << "there is no PyTorch";
    copy(scripts, scratch.path());
    const ProgramReport report =
        explain_in(scratch.path(),
                   "python3 setup.py build_ext --inplace && python3 intersect.py determinants");
    EXPECT_EQ(report.only_finding().at("variable"), "h[2]");
    EXPECT_FALSE(exists(scratch.path() / "build"));
}

TEST_P(PythonProgram, ACuPyKernelHasItsLineAndItsSwitch) {
    if (lacks("cupy")) GTEST_SKIP() << "there is no CuPy";
    const Report finding = explain_in(scripts, "python3 raw_kernel.py").only_finding();
    EXPECT_EQ(finding.at("line"), 4);
    EXPECT_CONTAINS(finding.dump(), "out[i] = sqrtf(");
    const Outcome compared =
        in(scripts, command("compare", {"--json", "--", "python3", "raw_kernel.py"}));
    EXPECT_EQ(Report::parse(compared.out).at("responsible"), Report({"debug", "fmad"}));
}

TEST_P(PythonProgram, ATritonKernelIsExplainedAtItsPythonLine) {
    if (lacks("triton")) GTEST_SKIP() << "there is no Triton";
    expect_at(explain_in(scripts, "python3 triton_kernel.py").only_finding(), "invalid-operation",
              "triton_kernel.py", "# the division");
}

}  // namespace
}  // namespace nancast::test
