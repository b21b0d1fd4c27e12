// `nancast explain -- COMMAND`: programs that their own builds make.
#include "base/text.h"
#include "compile/nvcc.h"
#include "program/debugging.h"

namespace nancast::test {
namespace {

class ProgramCommand : public OnProgramDevice {
protected:
    void SetUp() override {
        if (find_nvccs().empty()) GTEST_SKIP() << "there is no nvcc";
        OnProgramDevice::SetUp();
        scratch.write("stages.cu", source);
    }

    /// In the scratch folder, with nvcc on the PATH.
    Outcome in_folder(Words words) const {
        words.insert(words.begin(), {"sh", "-c", R"(cd "$0"; PATH=$1:$PATH; shift; exec "$@")",
                                     scratch.path(), nvcc_path().parent_path()});
        return run_program(words);
    }

    Outcome run(const std::string& name, const std::string& script) const {
        return in_folder(command(name, {"--json", "--", "sh", "-c", script}));
    }

    /// Each file's date and bytes.
    std::map<Path, std::string> folder_state() const {
        std::map<Path, std::string> state;
        for (const Path& file : std::filesystem::directory_iterator(scratch.path()))
            state[file.filename()] =
                std::to_string(last_write_time(file).time_since_epoch().count()) + read_file(file);
        return state;
    }

    void expect_unwritten_element(const Outcome& outcome) const {
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        const Report finding = report_of(outcome).only_finding();
        EXPECT_EQ(finding.at("variable"), "h[2]");
        EXPECT_EQ(finding.at("file"), "stages.cu");
        EXPECT_EQ(finding.at("line"), line_holding(source, "// the unwritten one"));
    }

    const std::string source = read_file(source_path("tests/program/programs/stages.cu"));
};
NANCAST_ON_PTX_DEVICES(ProgramCommand);

TEST_P(ProgramCommand, MakeBuildsItAgainWithLinesAndItsFolderIsLeftAsItWas) {
    scratch.write("Makefile",
                  "a.out: stages.o\n\tnvcc -arch=sm_75 $^\n"
                  "stages.o: stages.cu\n\tnvcc -c -MD -gencode arch=compute_75,code=sm_75 $<\n");
    const Outcome made = in_folder({"make"});
    if (made.status == 127) GTEST_SKIP() << "there is no make";
    ASSERT_EQ(made.status, 0) << made.err;
    const auto before = folder_state();
    expect_unwritten_element(run("explain", "make && ./a.out cross"));
    EXPECT_TRUE(folder_state() == before);
    EXPECT_EQ(in_folder({"make", "--question"}).status, 0);
}

TEST_P(ProgramCommand, AMathFunctionIsBlamedAsOneCall) {
    scratch.write("log.cu",
                  "__global__ void k(float* out) { out[threadIdx.x] = logf(threadIdx.x - 0.5f); }\n"
                  "int main() { float* out; cudaMalloc(&out, 16); k<<<1, 4>>>(out); }\n");
    const std::string include = toolkit_of(nvcc_path()) / "include";
    const ProgramReport report =
        report_of(run("explain", "nvcc -I" + shell_quote(include) + " log.cu && ./a.out"));
    EXPECT_EQ(report.only_finding().at("operation"), "logf");
}

TEST_P(ProgramCommand, ABinaryWithNoLinesIsExplainedAndTheFlagIsNamed) {
    ASSERT_EQ(in_folder({"nvcc", "-cudart=shared", "stages.cu"}).status, 0);
    // Each of two child processes has a launch that overflows.
    const ProgramReport report = report_of(run("explain", "./a.out && ./a.out"));
    EXPECT_EQ(report.json.at("program").at("launches"), 4);
    EXPECT_EQ(report.only_finding().at("kernel"), "centre");
    EXPECT_CONTAINS(report.findings().dump(), "sub.");
    EXPECT_CONTAINS(report.err, "-lineinfo");

    const Outcome compared = in_folder(command("compare", {"--", "./a.out"}));
    EXPECT_EQ(compared.status, 2);
    EXPECT_CONTAINS(compared.err, "no switch can be flipped");
}

TEST_P(ProgramCommand, WithoutADebugBuildAFoldedUnwrittenValueIsNotCalledWritten) {
    scratch.write("fold.cu",
                  "__global__ void k(float* out) { float h[2]; h[0] = *out; *out = h[0] * 2 + h[1] "
                  "* *out; }\n"
                  "int main() { float* out; cudaMallocManaged(&out, 4); k<<<1, 1>>>(out); "
                  "cudaDeviceSynchronize(); }\n");
    ASSERT_EQ(in_folder({"nvcc", "-lineinfo", "-cudart=shared", "fold.cu"}).status, 0);
    const ProgramReport report = report_of(run("explain", "./a.out"));
    EXPECT_CONTAINS(report.err, "k was not checked for unwritten values");
    EXPECT_LACKS(report.out, "written in the code");
}

TEST_P(ProgramCommand, AStaticRuntimeIsWatchedOnAGpuAndElseRefusedWithTheFlag) {
    ASSERT_EQ(in_folder({"nvcc", "-G", "stages.cu"}).status, 0);
    const Outcome outcome = in_folder(command("explain", {"--json", "--", "./a.out", "cross"}));
    if (GetParam() == DeviceKind::gpu) return expect_unwritten_element(outcome);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_CONTAINS(outcome.err, "a.out has a static CUDA runtime");
    EXPECT_CONTAINS(outcome.err, "-cudart=shared");
}

TEST_P(ProgramCommand, CompareFlipsSwitchesInsideItsBuild) {
    scratch.write(
        "leg.cu",
        "__global__ void leg(float a, float b, float* out) { *out = sqrtf(a * a - b * b); }\n"
        "int main() { float* out; cudaMalloc(&out, 4);\n"
        "for (float a : {1.1f, 1.47f, 1.84f, 2.21f}) leg<<<1, 1>>>(a, a, out); }\n");
    const Outcome outcome = run("compare", "nvcc -include initializer_list leg.cu && ./a.out");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(Report::parse(outcome.out).at("responsible"), Report({"debug", "fmad"}));
    EXPECT_FALSE(exists(scratch.path() / "a.out"));
}

TEST_P(ProgramCommand, TheStandInRefusesACopyFromPastAnAllocation) {
    if (GetParam() == DeviceKind::gpu) GTEST_SKIP() << "the real runtime may crash on it";
    scratch.write(
        "past.cu",
        "#include <cstdio>\nint main() { char *memory, byte; cudaMalloc(&memory, 16);\n"
        "printf(\"copy: %d\", cudaMemcpy(&byte, memory + 16, 1, cudaMemcpyDefault)); }\n");
    EXPECT_CONTAINS(run("explain", "nvcc past.cu && ./a.out").err, "copy: 1");
}

TEST_P(ProgramCommand, WhatDoesNotFitACommandIsRefused) {
    const std::pair<Words, const char*> cases[] = {
        {{"--", "./missing"}, "./missing"},
        {{"--", "true"}, "launched no kernel"},
        {{"-I", ".", "--", "true"}, "its own build"},
        {{"--repro", "r.cu", "--", "true"}, "--capture"}};
    for (const auto& [words, message] : cases) {
        const Outcome outcome = in_folder(command("explain", words));
        EXPECT_EQ(outcome.status, 2) << message;
        EXPECT_CONTAINS(outcome.err, message);
    }
}

TEST(AfterDashes, AMeshIsStillAMesh) {
    const ScratchFolder folder;
    for (const char* name : {"-odd.obj", "plain"}) {
        const std::string mesh = folder.write(name, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
        if (Path(name).has_extension()) permissions(Path(mesh), std::filesystem::perms::owner_all);
        const Outcome outcome = run_nancast(
            {"render", "--device", "cpu", "--size", "4x4", "-o", folder / "out.png", "--", mesh});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
    }
}

}  // namespace
}  // namespace nancast::test
