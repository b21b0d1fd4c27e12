// Slips of the hand and of the shell, none of which may cost the user a file.
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <utility>

#include "support/files.h"
#include "support/process.h"

namespace nancast::test {
namespace {

class Accident : public testing::Test {
protected:
    Accident() {
        folder.write("mesh.obj", "mtllib mesh.mtl\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n");
        folder.write("mesh.mtl", "newmtl red\nKd 1 0 0\n");
        folder.write("kernel.cu", "#include \"header.cu\"\n");
        folder.write("header.cu",
                     "__device__ nancast::Vec3 shade(const nancast::Surface& s, const "
                     "nancast::Scene&) { return s.normal; }\n");
        folder.write("other.stl", "only the test that is left out reads this");
        folder.write("suite.toml", R"(format = 1
            [defaults]
            size = "8x6"
            device = "cpu"
            variants = ["strict"]
            [[test]]
            name = "first"
            mesh = "mesh.obj"
            [[test]]
            name = "second"
            mesh = "mesh.obj"
            [[test]]
            name = "other"
            mesh = "other.stl")");
    }

    /// Runs a script in the folder, with the shipped program as `nancast`.
    Outcome shell(const std::string& script) const {
        const std::string programs = nancast_program().parent_path();
        return run_program(
            {"sh", "-c", R"(cd "$0"; PATH=$1:$PATH; )" + script, folder.path(), programs});
    }

    void expect_kept(const std::string& input, const std::string& script) const {
        SCOPED_TRACE(script);
        const std::string before = read_file(folder / input);
        const Outcome outcome = shell(script);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_CONTAINS(outcome.err, "would overwrite the input");
        EXPECT_EQ(read_file(folder / input), before);
    }

    bool has_compiler() const {
        return shell("nancast render --device emulator --size 1x1 -o probe.png").status != 3;
    }

    const std::string render = "nancast render --device cpu --size 8x6 ";
    const std::string test = "nancast test suite.toml --filter first --filter second ";
    /// Makes descriptor 4 a pipe whose reader has gone.
    const std::string broken_pipe = "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; ";
    ScratchFolder folder;
};

TEST_F(Accident, TheRaysAreKeptUnderAnyName) {
    std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 6)}";
    header.resize(117, ' ');
    folder.write("rays.npy", std::string("\x93NUMPY\1\0\x76\0", 10) + header + "\n" +
                                 std::string(6 * sizeof(float), '?'));
    shell("ln -s rays.npy soft.npy; ln rays.npy hard.npy; ln -s . here");
    for (const std::string name :
         {"rays.npy", "$PWD/./rays.npy", "soft.npy", "hard.npy", "here/rays.npy"})
        expect_kept("rays.npy", render + "--rays rays.npy -o " + name);
    expect_kept("rays.npy", render + "--rays soft.npy -o rays.npy");
    EXPECT_EQ(shell("cp rays.npy copy.npy; " + render + "--rays rays.npy -o copy.npy").status, 0);
}

TEST_F(Accident, AMeshAndTheFilesThatItNamesAreKept) {
    expect_kept("mesh.obj", "ln -s mesh.obj a.png; " + render + "mesh.obj -o a.png");
    expect_kept("mesh.mtl", "ln -s mesh.mtl b.png; " + render + "mesh.obj -o b.png");
}

TEST_F(Accident, AKernelAndItsHeadersAreKept) {
    if (!has_compiler()) GTEST_SKIP() << "there is no NVRTC";
    const std::string options = " --device emulator --size 8x6 --kernel kernel.cu ";
    const std::string explain = "nancast explain --pixel 4,3" + options + "--repro ";
    for (const std::string name : {"kernel.cu", "header.cu"}) expect_kept(name, explain + name);
    expect_kept("kernel.cu", "ln -s kernel.cu a.png; nancast compare" + options + "-o a.png");
}

#if NANCAST_VIEWER
TEST_F(Accident, TheViewersStateReplacesNoInput) {
    for (const std::string name : {"mesh.obj", "mesh.mtl", "header.cu"}) {
        expect_kept(name,
                    "unset DISPLAY WAYLAND_DISPLAY; "
                    "nancast view mesh.obj --device cpu --kernel kernel.cu --state " +
                        name);
    }
}
#endif

TEST_F(Accident, ASuiteAndAllThatItReadsAreKept) {
    ASSERT_EQ(shell(test + "--update").status, 0);
    for (const std::string name :
         {"suite.toml", "mesh.obj", "mesh.mtl", "other.stl", "golden/first.strict.png"})
        expect_kept(name, test + "--junit " + name);
    expect_kept("mesh.mtl", "ln -s mesh.mtl index.html; " + test + "--report .");
    expect_kept("golden/second.strict.png",
                "nancast test suite.toml --filter first --junit golden/second.strict.png");
}

TEST_F(Accident, AFailuresImageReplacesNoInput) {
    const std::string before = read_file(folder / "mesh.obj");
    const Outcome outcome = shell("ln -s mesh.obj first.strict.actual.png; " + test + "-o .");
    EXPECT_CONTAINS(outcome.out, "would overwrite the input");
    EXPECT_EQ(read_file(folder / "mesh.obj"), before);
}

TEST_F(Accident, AGoldenThatIsALinkReplacesNoInput) {
    const std::string before = read_file(folder / "mesh.obj");
    const Outcome outcome =
        shell("mkdir golden; ln -s ../mesh.obj golden/first.strict.png; " + test + "--update");
    EXPECT_CONTAINS(outcome.out, "would overwrite the input");
    EXPECT_EQ(read_file(folder / "mesh.obj"), before);
}

TEST_F(Accident, AnUpdateRemovesWhatAKilledOneLeft) {
    const Outcome outcome = shell(
        "mkdir golden; sh -c 'touch golden/.nancast-$$.part'; touch golden/.nancast-$$.part; " +
        test + "--update >/dev/null; ls -A golden | grep part; echo $$");
    const std::string living = outcome.out.substr(outcome.out.find('\n') + 1);
    EXPECT_EQ(outcome.out, ".nancast-" + living.substr(0, living.size() - 1) + ".part\n" + living);
}

TEST_F(Accident, ASignalDuringACompileEndsItAsAtAnyOtherTime) {
    if (!has_compiler()) GTEST_SKIP() << "there is no NVRTC";
    // Both headers are pipes. Opening the first to write returns once the compiler has come to it,
    // and the second holds the compiler for good.
    shell("mkfifo reached.h never.h");
    folder.write("kernel.cu", "#if __has_include(\"reached.h\")\n#endif\n#include \"never.h\"\n");
    for (const auto& [signal, status] : {std::pair("INT", 130), std::pair("TERM", 143)}) {
        const Outcome outcome = shell(
            "nancast render --device emulator --kernel kernel.cu -o out.png & "
            "exec 3>reached.h; kill -" +
            std::string(signal) + " $!; wait $!");
        EXPECT_EQ(outcome.status, status);
        EXPECT_EQ(outcome.err, "nancast: interrupted; no file was left half written\n");
    }
}

TEST_F(Accident, ClosedStreamsSpillNothingAndCostNoFile) {
    const Outcome outcome = shell(test + "--update --junit a.xml <&- >&-");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.err, "nancast: can't write to standard output: Bad file descriptor\n");
    EXPECT_CONTAINS(read_file(folder / "a.xml"), "failures=\"0\" errors=\"0\"");

    const Outcome quiet = shell(test + "--json <&- 2>&-");
    EXPECT_EQ(quiet.status, 0);
    EXPECT_CONTAINS(quiet.out, "\"passed\": 2");
}

TEST_F(Accident, APipeThatNobodyReadsCostsNoFile) {
    const Outcome outcome = shell(broken_pipe + test + "--update --junit a.xml >&4");
    EXPECT_EQ(outcome.status, 141);
    EXPECT_EQ(outcome.err, "");
    EXPECT_CONTAINS(read_file(folder / "a.xml"), "second");

    // The missing material file makes a note, which is printed before the picture is written.
    shell("rm mesh.mtl pipe");
    EXPECT_EQ(shell(broken_pipe + render + "mesh.obj -o out.png 2>&4").status, 0);
    EXPECT_TRUE(std::filesystem::exists(folder / "out.png"));
}

}  // namespace
}  // namespace nancast::test
