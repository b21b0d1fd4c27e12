// A GPU that can't be used counts as absent, and one line says why.
#include "drivers/machine.h"

namespace nancast::test {
namespace {

class UnusedGpu : public Machine {
protected:
    /// The cpu takes over with a note, and `--device gpu` fails for the same reason. Returns it.
    std::string reason_on(const Words& settings) const {
        const std::string error = device_error(render(settings, {"--device", "gpu"}));
        std::string reason = error.substr(error.find(' ') + 1);
        const Outcome outcome = render(settings, {"--json"});
        EXPECT_EQ(outcome.status, 0);
        EXPECT_EQ(outcome.err, "note: the GPU is not used: " + reason);
        const nlohmann::json report = json_of(outcome);
        EXPECT_EQ(report["device"], "cpu");
        EXPECT_EQ("note: " + report["notes"].at(0).get<std::string>() + "\n", outcome.err);
        return reason;
    }
};

TEST_F(UnusedGpu, ADriverBeforeCuda12) {
    EXPECT_CONTAINS(reason_on({driver(11040)}), "for CUDA 11.4, and nancast needs 12. Update");
}

TEST_F(UnusedGpu, ADriverOlderThanTheBuild) {
    if (toolkit_release < 13000) GTEST_SKIP() << "needs a build with CUDA 13";
    EXPECT_CONTAINS(reason_on({driver(12020)}), "the driver is for 12.2. Build it on this machine");
    EXPECT_EQ(json_of(run({driver(12020)}, {"doctor", "--json"}))["driver"]["detail"],
              "for CUDA 12.2");
}

TEST_F(UnusedGpu, ACardThatTheBuildHasNoCodeFor) {
    // No machine code at all, and only PTX that is too new.
    for (const char* failure : {"FAIL_RUNTIME=209", "FAIL_RUNTIME=222"}) {
        EXPECT_CONTAINS(reason_on({"ARCH=61", failure}), "no code that the Stand-in (sm_61) can");
    }
}

TEST_F(UnusedGpu, ACardThatNvrtcDoesNotKnow) {
    const std::string reason =
        reason_on({"ARCH=61", driver(13000), "NANCAST_NVRTC=" + stand_in_nvrtc()});
    EXPECT_CONTAINS(reason, "can't compile for this card, sm_61");
    EXPECT_CONTAINS(reason, "nvidia-cuda-nvrtc-cu12==12.9.*'` and unset NANCAST_NVRTC");
}

TEST_F(UnusedGpu, AnNvrtcOfALaterMajorRelease) {
    const std::string reason =
        reason_on({driver(13020), "NVRTC_MAJOR=14", "NANCAST_NVRTC=" + stand_in_nvrtc()});
    EXPECT_CONTAINS(reason, "too new for a CUDA 13.2 driver");
    EXPECT_CONTAINS(reason, "nvidia-cuda-nvrtc==13.2.*");
}

TEST_F(UnusedGpu, NoNvrtc) {
    EXPECT_CONTAINS(reason_on({"NANCAST_NVRTC=" + folder / "absent"}), "NVRTC is missing");
}

TEST_F(UnusedGpu, ADriverThatDoesNotStart) {
    EXPECT_CONTAINS(reason_on({"FAIL_INIT=803"}), "reboot");
    EXPECT_CONTAINS(reason_on({"FAIL_CONTEXT=2"}), "out of memory. Close the other programs");
}

TEST_F(UnusedGpu, OtherCommandsSaySo) {
    const std::string suite =
        folder.write("suite.toml", "[[test]]\nname = \"demo\"\nsize = \"8x6\"\n");
    const Words commands[] = {with_example({"explain", "--json", "--size", "8x6"}),
                              {"test", suite, "--json", "--update"}};
    for (const Words& command : commands) {
        const Outcome outcome = run({driver(11040)}, command);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_CONTAINS(outcome.err, "note: the GPU is not used: ");
        EXPECT_CONTAINS(outcome.out, "the GPU is not used: ");
    }
#if NANCAST_VIEWER
    EXPECT_CONTAINS(run({driver(11040), "DISPLAY=", "WAYLAND_DISPLAY=none"}, {"view"}).err,
                    "note: the GPU is not used: ");
#endif
}

TEST_F(UnusedGpu, NoNoteForThoseWhoChoseTheCpuOrHaveNoCard) {
    const Outcome chosen = render({driver(11040), "LD_DEBUG=files"}, {"--device", "cpu"});
    EXPECT_LACKS(chosen.err, "the GPU");
    EXPECT_LACKS(chosen.err, "libcuda.so");
    // The driver sees no card, but the bus of the machine that runs this test may have one.
    EXPECT_EQ(render({"FAIL_INIT=100"}).err.empty(), !cuda::has_unusable_card());
}

TEST_F(UnusedGpu, ACardWithoutItsDriverIsSeenOnTheBus) {
    const auto plug_in = [&](const Path& slot, const char* vendor, const char* kind) {
        folder.write(slot / "vendor", vendor);
        folder.write(slot / "class", kind);
        return cuda::has_unusable_card(folder.path());
    };
    EXPECT_FALSE(plug_in("intel-graphics", "0x8086\n", "0x030000\n"));
    EXPECT_FALSE(plug_in("nvidia-audio", "0x10de\n", "0x040300\n"));
    EXPECT_TRUE(plug_in("nvidia-laptop", "0x10de\n", "0x030200\n"));
}

}  // namespace
}  // namespace nancast::test
