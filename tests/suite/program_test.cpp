// Tests whose subject is a whole program.
#include <algorithm>

#include "base/text.h"
#include "golden/snapshot.h"
#include "golden/suite.h"
#include "support/devices.h"
#include "workshop.h"

namespace nancast::test {
namespace {

TEST(ProgramKeys, GiveTheProgramAndLeaveOutTheOtherKindsDefaults) {
    const Suite suite = parse_suite(
        "[defaults]\nmesh = 'a.obj'\nfov = 30\nargs = ['--spp', 4, '']\ndefine = {N = 2}\n"
        "[[test]]\nname = 'p'\nprogram = ['a.cu', 'b.cpp']\nnvcc-flag = '-rdc=true'\nlaunch = 3\n"
        "only = 'r*'\nbuffer = 'r:0'\nformat = 'u8x4'\ninclude = 'inc'\nkernel = ''\n"
        "[[test]]\nname = 'm'\n",
        "dir/s.toml");
    const TestCase &program = suite.cases.at(0), &mesh = suite.cases.at(1);
    EXPECT_EQ(program.program.files, (std::vector<Path>{"dir/a.cu", "dir/b.cpp"}));
    EXPECT_EQ(program.request.include_folders, std::vector<Path>{"dir/inc"});
    EXPECT_EQ(program.command,
              "cd dir && nancast explain -I inc -D N=2 a.cu b.cpp --nvcc-flag=-rdc=true "
              "--only 'r*' --launch 3 --buffer r:0 --format u8x4 -- --spp 4 ''");
    EXPECT_EQ(mesh.options, "a.obj --fov 30 -D N=2");
}

TEST(ProgramKeys, ThatDoNotFitAreErrorsAtTheirLines) {
    const auto error = [](const std::string& keys) {
        return error_of([&] { parse_suite("[[test]]\nname = 't'\n" + keys, "s.toml"); });
    };
    EXPECT_CONTAINS(error("args = ['x']"), "s.toml:3: args is for a program");
    const std::pair<const char*, const char*> cases[] = {
        {"mesh = 'a.obj'", "mesh is for the ray caster"},
        {"kernel = 'k.cu'", "kernel is for the ray caster"},
        {"show = 'depth'", "show: a program's picture has only"},
        {"launch = -1", "launch: '-1' is not"},
        {"buffer = 'render'", "buffer: 'render' is not KERNEL:ARG"},
        {"format = 'f33'", "format: "}};
    for (const auto& [keys, message] : cases)
        EXPECT_CONTAINS(error(std::string("program = 'a.cu'\n") + keys),
                        std::string("s.toml:4: ") + message);
}

TEST(ProgramKeys, AnAddedViewUndoesADefaultProgram) {
    const ScratchFolder folder;
    const Path file = folder.write("s.toml", "[defaults]\nprogram = 'a.cu'\nargs = 'x'\n");
    add_test(file, "view", {});
    EXPECT_FALSE(read_suite(file).cases.at(0).is_program());
}

class ProgramSuite : public OnDevice {
protected:
    ProgramSuite() { shop.write("level.txt", "0.5"); }

    /// The workshop's defaults are a mesh's, but for the size.
    static std::string painter(const std::string& keys = "") {
        return fmt::format("program = '{}'\nsize = ''\n{}\n",
                           source_path("tests/suite/painter.cu").string(), keys);
    }

    Snapshot golden() const { return decode_golden(read_file(shop.golden()), "golden"); }

    const Workshop shop{device_word()};
};
NANCAST_ON_PTX_DEVICES(ProgramSuite);

TEST_P(ProgramSuite, HoldsThePictureToAGolden) {
    EXPECT_OUTCOME(shop.check(painter()), 1, "there is no golden");
    const Outcome made = shop.update(painter() + "[[test]]\nname = 'mesh'\nsize = '4x4'");
    EXPECT_OUTCOME(made, 0, "2 goldens written");
    EXPECT_LACKS(made.out + made.err, "painting");
    EXPECT_LACKS(made.out + made.err, "grumbling");
    EXPECT_EQ(golden().format, 2);
    EXPECT_EQ(golden().colors.at(4, 2), (Rgb8{128, 128, 64}));
    EXPECT_OUTCOME(shop.check(painter()), 0, "1 passed");
    EXPECT_OUTCOME(shop.check(painter(), {"--report", shop / "page"}), 0, "1 passed");

    shop.write("level.txt", "2");
    const Outcome changed = shop.check(painter());
    EXPECT_OUTCOME(changed, 1, "128 pixels");
    EXPECT_CONTAINS(changed.out, "explain it: cd ");
    EXPECT_TRUE(shop.has("nancast-results/t.default.diff.png"));

    // Both reds are shown as 255.
    EXPECT_OUTCOME(shop.update(painter()), 0, "updated t.default");
    shop.write("level.txt", "3");
    EXPECT_OUTCOME(shop.check(painter()), 1, "FAILED");
}

TEST_P(ProgramSuite, KeysChooseThePicture) {
    EXPECT_OUTCOME(shop.update(painter("launch = 0")), 0, "created");
    EXPECT_EQ(golden().colors.at(4, 2), (Rgb8{0, 128, 64}));
    EXPECT_OUTCOME(shop.update(painter("buffer = 'paint:depth'\nformat = 'f32x1'")), 0, "updated");
    EXPECT_EQ(golden().colors.at(4, 2), (Rgb8{64, 64, 64}));
    EXPECT_OUTCOME(shop.check(painter("args = 'nan-elsewhere'\nlaunch = 2")), 1,
                   "no picture was found");
}

TEST_P(ProgramSuite, AListedFindingFailsAndKeepsTheGolden) {
    EXPECT_OUTCOME(shop.update(painter()), 0, "created");
    const std::string good = read_file(shop.golden());
    const Outcome nan = shop.update(painter("args = 'nan'"));
    EXPECT_OUTCOME(nan, 1, "8 NaN pixels, and expect_nan is not set");
    EXPECT_CONTAINS(nan.out, "painter.cu:10: sqrt of a negative number");
    EXPECT_EQ(read_file(shop.golden()), good);

    EXPECT_OUTCOME(shop.check(painter("args = 'nan-elsewhere'")), 1, "leaves a NaN in memory");
    EXPECT_OUTCOME(shop.check(painter("args = 'nan-elsewhere'\nonly = 'paint'")), 0,
                   "root was not checked");
    EXPECT_OUTCOME(shop.check(painter("args = 'race'\nlaunch = 1")), 0, "1 passed");
    EXPECT_OUTCOME(shop.check(painter("args = 'race'\nlaunch = 1\nfail_on = 'race'")), 1,
                   "has a race");

    EXPECT_OUTCOME(shop.update(painter("args = 'nan'\nexpect_nan = true\nshow = 'origin'")), 0,
                   "updated");
    const Snapshot origin = golden();
    EXPECT_EQ(std::ranges::count(origin.kinds.pixels, PixelKind::nan), 8);
    EXPECT_EQ(origin.colors.at(4, 2).r, origin.colors.at(4, 2).b);
}

TEST_P(ProgramSuite, AProgramThatFailsShowsItsOutput) {
    const Outcome failed = shop.update(painter("args = 'fail'"));
    EXPECT_OUTCOME(failed, 1, "FAILED  t.default");
    for (const char* part : {"the program exited with status 7", "painting", "grumbling"})
        EXPECT_CONTAINS(failed.out, part);
    EXPECT_FALSE(shop.has("golden"));

    std::filesystem::remove(shop / "level.txt");
    const Outcome early = shop.check(painter());
    EXPECT_OUTCOME(early, 1, "BROKEN  t.default");
    EXPECT_CONTAINS(early.out, "no level");
    EXPECT_OUTCOME(Workshop("cpu").check(painter()), 2, "each needs the gpu or the emulator");
}

TEST_P(ProgramSuite, NoFileIsLeftAfterARunOrAnInterrupt) {
    const ScratchFolder temporary;
    const auto run = [&](const std::string& keys, const char* script) {
        return run_program({"env", "TMPDIR=" + temporary.path().string(), "sh", "-c", script,
                            shop / "waiting", nancast_program(), "test",
                            shop.write("s.toml", "[[test]]\nname = 't'\n" + painter(keys)),
                            "--update", "--device", device_word()});
    };
    EXPECT_OUTCOME(run("", R"(exec "$@")"), 0, "1 passed");
    EXPECT_TRUE(is_empty(temporary.path()));
    EXPECT_OUTCOME(
        run("args = 'interrupt'",
            R"((until [ -e "$0" ]; do kill -0 $$ || exit; sleep 0.05; done; kill -INT $$) & exec "$@")"),
        130, "interrupted");
    EXPECT_TRUE(is_empty(temporary.path()));
}

}  // namespace
}  // namespace nancast::test
