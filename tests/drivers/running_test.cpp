// What goes wrong once the GPU is in use.
#include "drivers/machine.h"
#include "ptx/version.h"

namespace nancast::test {
namespace {

using Running = Machine;

TEST_F(Running, ARenderNeedsNoEntryPointAfterCuda12) {
    const Outcome outcome = render({"LOG_LOADS=1"}, with_built_in());
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_CONTAINS(outcome.out, "gpu (Stand-in)");
    EXPECT_CONTAINS(outcome.err, "loaded a cubin");
    EXPECT_LACKS(outcome.err, "not used");
}

TEST_F(Running, TheWatchdogIsNoFaultOfTheKernel) {
    const std::string error = device_error(render({"FAIL_KERNEL=702"}, with_built_in()));
    EXPECT_CONTAINS(error, "the display's watchdog");
    EXPECT_LACKS(error, "fault");
    EXPECT_CONTAINS(device_error(render({"FAIL_KERNEL=700"}, with_built_in())), "faulted");
}

TEST_F(Running, ExplainNamesTheWatchdog) {
    const Outcome found =
        run({"FAIL_KERNEL=702"}, with_example({"explain", "--json", "--size", "8x6"}));
    EXPECT_EQ(json_of(found)["findings"][0]["cause"], "uninitialised");
    EXPECT_CONTAINS(found.err, "took over from the GPU: the display's watchdog");
    const Outcome healthy = run({"FAIL_KERNEL=702"},
                                {"explain", "--size", "8x6", "--example", "unwritten-cross-fixed"});
    EXPECT_CONTAINS(device_error(healthy), "the display's watchdog");
}

TEST_F(Running, TheEmulatorTakesAnArchThatIsNewerThanTheCard) {
    const Words newer = with_example({"explain", "--json", "--size", "8x6", "--arch", "sm_90"});
    const Outcome outcome = run({}, newer);
    EXPECT_EQ(json_of(outcome)["device"], "emulator");
    EXPECT_EQ(json_of(outcome)["findings"][0]["variable"], "h[2]");
    EXPECT_CONTAINS(outcome.err, "the GPU is not used: it is sm_86");
    const Words on_gpu = with_built_in({"--arch", "sm_90", "--device", "gpu"});
    EXPECT_CONTAINS(device_error(render({}, on_gpu)), "too new for this sm_86");
}

class NewerPtx : public Machine {
protected:
    const std::string newest = ptx::version_of_release(toolkit_release);
    Words settings{"NANCAST_NVRTC=" + stand_in_nvrtc(),
                   "PTX=" + newest.substr(0, 1) + newest.substr(2), "LOG_LOADS=1"};
};

TEST_F(NewerPtx, IsLoweredForAnotherArch) {
    const Outcome outcome = render(settings, with_built_in({"--arch", "sm_80"}));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_CONTAINS(outcome.err, "loaded PTX " + newest);
}

TEST_F(NewerPtx, IsLoweredForTheWatch) {
    // The passes are loaded before anything runs. The stand-in could not search their records.
    settings.emplace_back("FAIL_KERNEL=700");
    const Outcome outcome = run(settings, with_example({"explain", "--size", "8x6"}));
    EXPECT_CONTAINS(outcome.err, "loaded PTX " + newest);
    EXPECT_LACKS(outcome.err, "9.9");
}

TEST_F(NewerPtx, ThatNeedsItsVersionIsRefusedInOneLine) {
    settings.emplace_back("FAIL_PTX=218");
    const std::string error = device_error(render(settings, with_built_in({"--arch", "sm_80"})));
    EXPECT_CONTAINS(error, "Unknown modifier. It is PTX 9.9, and the driver reads up to " + newest);
    EXPECT_CONTAINS(error, "==" + cuda::release_name(toolkit_release) + ".*");
}

TEST_F(NewerPtx, IsTriedByDoctor) {
    settings.emplace_back("FAIL_PTX=218");
    const Outcome outcome = run(settings, {"doctor", "--json"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_CONTAINS(json_of(outcome)["checks"][0]["detail"].get<std::string>(), "It is PTX 9.9");
}

TEST(PtxVersion, FollowsTheIsaReleaseHistory) {
    const std::pair<int, const char*> releases[] = {{12000, "8.0"}, {12020, "8.2"}, {12050, "8.5"},
                                                    {12060, "8.5"}, {12080, "8.7"}, {12090, "8.8"},
                                                    {13000, "9.0"}, {13050, "9.5"}};
    for (const auto& [release, version] : releases) {
        EXPECT_EQ(ptx::version_of_release(release), version);
    }
}

}  // namespace
}  // namespace nancast::test
