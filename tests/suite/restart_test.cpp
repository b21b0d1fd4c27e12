// The child process, with a stand-in for a GPU that a test can lose.
#include <gtest/gtest.h>

#include <atomic>
#include <csignal>

#include "golden/run.h"
#include "support/files.h"

namespace nancast::test {
namespace {

/// Loses itself for good on a frame 1 pixel wide, and kills its process on one 2 pixels wide.
class FragileDevice : public Device {
public:
    DeviceKind kind() const override { return DeviceKind::cpu; }
    std::string description() const override { return "fragile"; }

    Preparation prepare(const Job& /*job*/) override {
        if (lost_) throw Error(ErrorKind::device_lost, "the device is lost");
        return {};
    }

    Frame render(const Job& job) override {
        if (job.size.width == 1) lost_ = true;
        if (job.size.width == 2) std::raise(SIGKILL);
        prepare(job);
        return {{kind(), job.variant, {}}, Image<Pixel>(job.size), Image<PixelHit>(job.size)};
    }

private:
    std::atomic<bool> lost_ = false;
};

TEST(Restart, BlamesOnlyTheTestsThatLoseTheDeviceOrCrash) {
    const ScratchFolder folder;
    folder.write("t.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    const std::string widths = "1888118288882181";
    std::string text = "defaults.mesh = 't.obj'\n";
    for (size_t i = 0; i < widths.size(); ++i) {
        text += fmt::format("[[test]]\nname = '{}'\nsize = '{}x8'\n", i, widths[i]);
    }
    bool made_here = false;
    const auto factory = [&](DeviceKind) {
        made_here = true;
        return std::make_unique<FragileDevice>();
    };
    size_t heard = 0;
    const auto listener = [&](const TestCase& test, const TestResult& result) {
        EXPECT_EQ(test.name, std::to_string(heard));
        const char width = widths.at(heard++);
        const std::vector<std::string> reason{width == '1' ? "the device is lost"
                                                           : "its process ended: Killed"};
        EXPECT_EQ(result.reasons, width == '8' ? std::vector<std::string>{} : reason) << test.name;
    };
    const SuiteRun run = run_suite(parse_suite(text, folder / "s.toml"),
                                   {true, false, {}, folder / "out"}, factory, listener);
    EXPECT_EQ(heard, widths.size());
    EXPECT_EQ(run.count(Verdict::broken), 7U);
    EXPECT_EQ(run.updated(), 9U);
    EXPECT_FALSE(made_here);
}

}  // namespace
}  // namespace nancast::test
