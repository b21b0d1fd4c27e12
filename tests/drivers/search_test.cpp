// Which NVRTC is taken.
#include "cuda/nvrtc_search.h"
#include "drivers/machine.h"

namespace nancast::test {
namespace {

using Search = Machine;

TEST_F(Search, TheFirstThatFitsTheCardIsTaken) {
    const Path lib = folder.path() / "lib";
    make_folder(lib);
    std::filesystem::create_symlink(
        stand_in_nvrtc(), lib / ("libnvrtc.so." + std::to_string(toolkit_release / 1000)));
    const auto taken_for = [&](const char* card) {
        const nlohmann::json report =
            json_of(run({card, "CUDA_HOME=" + folder.path().string()}, {"doctor", "--json"}));
        EXPECT_EQ(report["gpu"]["available"], true) << report["gpu"];
        return report["nvrtc"]["detail"].get<std::string>();
    };
    EXPECT_CONTAINS(taken_for("ARCH=86"), "stand_in");
    EXPECT_LACKS(taken_for("ARCH=89"), "stand_in");
}

TEST_F(Search, ACachedKernelLoadsNoCompilerForTheGpu) {
    render({}, with_built_in());
    const Outcome outcome = render({"LD_DEBUG=files"}, with_built_in());
    EXPECT_CONTAINS(outcome.out, "gpu (Stand-in)");
    EXPECT_LACKS(outcome.err, "libnvrtc");
}

TEST_F(Search, BothReleasesAreFoundAmongPythonPackages) {
    const Path packages = "lib/python3.11/site-packages/nvidia";
    const Path twelve = folder.write(packages / "cuda_nvrtc/lib/libnvrtc.so.12", "");
    const Path thirteen = folder.write(packages / "cu13/lib/libnvrtc.so.13", "");
    // The other tests give their programs an environment of their own.
    setenv("VIRTUAL_ENV", folder.path().c_str(), 1);
    unsetenv("NANCAST_NVRTC");
    const std::vector<Path> found = cuda::find_nvrtcs();
    const auto place_of = [&](const Path& file) {
        EXPECT_EQ(std::ranges::count(found, canonical(file)), 1) << file;
        return std::ranges::find(found, canonical(file));
    };
    EXPECT_EQ(place_of(twelve) < place_of(thirteen), toolkit_release < 13000);

    setenv("NANCAST_NVRTC", twelve.parent_path().c_str(), 1);
    EXPECT_EQ(cuda::find_nvrtcs(), std::vector{canonical(twelve)});
}

}  // namespace
}  // namespace nancast::test
