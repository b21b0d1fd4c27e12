// `nancast render`, as a script would run it.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "image/npy.h"
#include "image/png.h"
#include "raycast/rays.h"
#include "support/files.h"
#include "support/process.h"

namespace nancast::test {
namespace {

constexpr std::string_view zero_normal_obj =
    "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nvn 0 0 0\nf 1//1 2//1 3//1\n";

template <class T>
T value_from_end(const std::string& bytes, size_t place) {
    T value;
    std::memcpy(&value, bytes.data() + bytes.size() - place * sizeof(T), sizeof(T));
    return value;
}

void expect_one_line_error(const Outcome& outcome, int status, const std::string& part) {
    EXPECT_EQ(outcome.status, status) << outcome.err;
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_CONTAINS(outcome.err, part);
}

TEST(Render, CountsAndMarksNanPixels) {
    const ScratchFolder folder;
    std::vector<std::string> words = {"render",        folder.write("ü b.OBJ", zero_normal_obj),
                                      "--size",        "40x30",
                                      "--device",      "cpu",
                                      "--eye",         "-0.5,0,4",
                                      "--json",        "-o",
                                      folder / "a.png"};
    const Outcome outcome = run_nancast(words);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const auto json = nlohmann::json::parse(outcome.out);
    EXPECT_EQ(json["device"], "cpu");
    EXPECT_EQ(json["variant"], "strict");
    EXPECT_EQ(json["size"], nlohmann::json({40, 30}));
    EXPECT_GT(json["pixels"]["nan"], 100);
    EXPECT_EQ(json["pixels"]["nan"], json["pixels"]["hit"]);
    const auto magenta = [&] {
        return std::ranges::count(read_png(folder / "a.png").image.pixels, Rgb8{255, 0, 255});
    };
    EXPECT_EQ(json["pixels"]["nan"], magenta());

    words.insert(words.end(), {"--no-highlight", "--fail-on", "inf"});
    EXPECT_EQ(run_nancast(words).status, 0);
    EXPECT_EQ(magenta(), 0);
    words.back() = "nan,inf";
    EXPECT_EQ(run_nancast(words).status, 1);
}

TEST(Render, RawOutputsKeepEveryBit) {
    const ScratchFolder folder;
    Image<StoredRay> rays({2, 1});
    rays.pixels = {{{0, 0, 3}, {0, 0, -2}}, {{5, 0, 3}, {0, 0, -1}}};
    const auto raw = [&](const char* view) {
        const Outcome outcome = run_nancast({"render", folder.write("a.obj", zero_normal_obj),
                                             "--rays", folder.write("rays.npy", encode_npy(rays)),
                                             "--show", view, "-o", folder / "out.npy"});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_CONTAINS(outcome.out, "1 NaN");
        return read_file(folder / "out.npy");
    };
    const std::string depth = raw("depth"), triangle = raw("triangle");
    EXPECT_EQ(value_from_end<float>(depth, 2), 1.5F);
    EXPECT_EQ(value_from_end<float>(depth, 1), INFINITY);
    EXPECT_EQ(value_from_end<int>(triangle, 2), 0);
    EXPECT_EQ(value_from_end<int>(triangle, 1), -1);
    EXPECT_TRUE(std::isnan(value_from_end<float>(raw("shaded"), 6)));
}

TEST(Render, BadInputIsOneLineAndLeavesTheOldOutput) {
    const ScratchFolder folder;
    const std::string output = folder.write("out/old.png", "old");
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
        {{folder / "absent.ply"}, "absent.ply"},
        {{folder.write("cut.obj", "v 0 0 0\nf 1 2 3\n")}, "cut.obj"},
        {{"--size", "wide"}, "--size: 'wide'"},
        {{"--colour"}, "--colour"},
        {{"--variant", "quick"}, "quick"},
        {{"--example", "nothing"}, "nothing"},
        {{"--eye", "1,1,1", "--target", "1,1,1"}, "same point"},
        {{"--device", "cpu", "--variant", "fast-math"}, "emulator"}};
    for (auto [words, part] : cases) {
        words.insert(words.begin(), {"render", "-o", output});
        expect_one_line_error(run_nancast(words), 2, part);
    }
    expect_one_line_error(run_program({"env", "CUDA_VISIBLE_DEVICES=", nancast_program(), "render",
                                       "--device", "gpu", "-o", output}),
                          3, "nancast: ");
    expect_one_line_error(run_nancast({"render", "-o", folder / "out/a.jpg"}), 2, ".png");
    expect_one_line_error(run_nancast({"render", "-o", folder / "nowhere/a.png"}), 2, "nowhere");
    expect_one_line_error(run_nancast({"render"}), 2, "-o");
    expect_one_line_error(run_nancast({"draw"}), 2, "not a command");
    EXPECT_EQ(read_file(output), "old");
    EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder / "out")), 1);
}

TEST(Render, AFailedWriteLeavesTheOldOutput) {
    const ScratchFolder folder;
    const std::string output = folder.write("old.npy", "old");
    expect_one_line_error(
        run_program({"sh", "-c",
                     R"(ulimit -f 1; exec "$0" render --device cpu --size 64x64 -o "$1")",
                     nancast_program(), output}),
        2, "old.npy");
    EXPECT_EQ(read_file(output), "old");
    EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder.path())), 1);
}

TEST(Render, AnInterruptIsOneLineAndLeavesTheOldOutput) {
    const ScratchFolder folder;
    const std::string output = folder.write("old.png", "old");
    const Outcome outcome = run_program(
        {"timeout", "--preserve-status", "-s", "INT", "1", nancast_program(), "render", "--device",
         "cpu", "--variant", "strict,accel=all-pairs", "--ao", "1000", "-o", output});
    expect_one_line_error(outcome, 130, "interrupted");
    EXPECT_EQ(read_file(output), "old");
}

TEST(Render, RunningOutOfMemoryIsOneLine) {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "ASan can't start under a memory limit";
#endif
    const ScratchFolder folder;
    expect_one_line_error(
        run_program(
            {"sh", "-c",
             R"(ulimit -v 3000000; exec "$0" render --device cpu --size 16384x16384 -o "$1")",
             nancast_program(), folder / "a.png"}),
        2, "out of memory");
}

TEST(Program, HasAVersionAndHelpWithExamples) {
    EXPECT_TRUE(run_nancast({"--version"}).out.starts_with("nancast 0."));
    EXPECT_CONTAINS(run_nancast({"--help"}).out, "Examples:");
    EXPECT_CONTAINS(run_nancast({"render", "--help"}).out, "nancast render bunny.ply");
}

}  // namespace
}  // namespace nancast::test
