// The shipped program in a real window, worked with real events.

#include <fstream>
#include <random>

#include "base/error.h"

#include "image/png.h"
#include "raycast/picture.h"
#include "support/devices.h"
#include "support/process.h"
#include "viewer/checks.h"
#include "viewer/gl/presenter.h"

namespace nancast::test {
namespace {

/// NaN on the left under fast-math alone, from line 5.
constexpr const char* power_kernel = R"(#include <nancast/kernel.h>
#include "tint.cuh"
__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const float x = s.position.x;
    const float square = powf(x, 2.0f);
    return nancast::Vec3{square, TINT, scene.param(0)};
}
)";

std::string shading_kernel(const std::string& body) {
    return "#include <nancast/kernel.h>\n"
           "__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) "
           "{\n" +
           body + "\n}\n";
}

class Walk : public OnDevice {
protected:
    static void open_quad(User& user, const std::string& kernel,
                          std::vector<std::string> more = {}) {
        user.folder.write("quad.obj", quad);
        user.folder.write("tint.cuh", "#define TINT 0.25f\n");
        user.folder.write("mine.cu", kernel);
        more.insert(more.end(), {"quad.obj", "--kernel", "mine.cu", "--eye", "0,0,7", "--target",
                                 "0,0,0", "--device", device_word()});
        user.start(more);
    }
};

TEST_P(Walk, FromAVariantToTheLineToTheFix) {
    User user;
    open_quad(user, power_kernel);
    EXPECT_EQ(user["picture"]["device"], device_word());
    EXPECT_EQ(user["zero_copy"], GetParam() == DeviceKind::gpu && Desktop::is_given())
        << user["reason_for_copy"];
    EXPECT_EQ(user.nan(), 0U);

    const PixelPosition middle = user.centre("picture");
    user.drag(middle, {middle.x + 20, middle.y + 15});
    EXPECT_NE(argument_of(user, "--eye"), "0,0,7");
    EXPECT_TRUE(user["explanation"].is_null()) << "a drag is no click";

    user.move_to(user.centre("switch fast-intrinsics"));
    EXPECT_TRUE(user.sees("tooltip"));
    user.click("switch fast-intrinsics");
    const uint64_t nan = user.nan();
    ASSERT_GT(nan, 1000U);
    EXPECT_EQ(user["tried"], (Json{{"default", 0}, {"default,fast-intrinsics=on", nan}}));
    EXPECT_EQ(count_color(user.look(), nan_color), nan);
    expect_screen_equals_render(user);
    ASSERT_EQ(user["findings"].size(), 1U);
    EXPECT_EQ(user["findings"][0]["pixels"], nan);

    user.click(PixelPosition{middle.x - 30, middle.y - 20});
    EXPECT_CONTAINS(user["magnifier"].dump(), "r nan");
    EXPECT_CONTAINS(user["magnifier"].dump(), "0x3e800000");
    EXPECT_CONTAINS(user["magnifier"].dump(), "triangle 1");
    ASSERT_EQ(user["explanation"]["findings"].size(), 1U) << user["explanation"];
    EXPECT_EQ(user["explanation"]["findings"][0]["file"], "mine.cu");
    EXPECT_EQ(user["explanation"]["findings"][0]["line"], 5);
    EXPECT_EQ(user["explanation"]["triangle"], 1);
    EXPECT_TRUE(user.sees("marked line"));
    EXPECT_TRUE(user.sees("triangle edge 2"));
    EXPECT_FALSE(user.sees("camera ray"));

    // A slip in the header, written in place, leaves the picture; its repair is seen too.
    std::ofstream(user.folder / "tint.cuh") << "#define TINT oops\n";
    user.settle("the error shows", [&] { return user.sees("error"); });
    EXPECT_CONTAINS(user["error"].dump(), "oops");
    EXPECT_EQ(user.nan(), nan);
    std::ofstream(user.folder / "tint.cuh") << "#define TINT 0.5f\n";
    user.settle("the error goes", [&] { return !user.sees("error"); });
    EXPECT_CONTAINS(user["magnifier"].dump(), "0x3f000000");

    user.folder.write("saved", shading_kernel("return {s.position.x * s.position.x, 0.5f, 0};"));
    std::filesystem::rename(user.folder / "saved", user.folder / "mine.cu");
    user.settle("the NaN clears", [&] { return user.nan() == 0; });
    EXPECT_EQ(user["explanation"]["findings"], Json::array());
    EXPECT_EQ(user["findings"], Json::array());
    user.drag(middle, {middle.x - 25, middle.y});
    EXPECT_TRUE(user.sees("camera ray"));
    EXPECT_EQ(user.quit(), 0);
}

TEST_P(Walk, ComparesTwoVariants) {
    User user;
    open_quad(user, power_kernel, {"--variant", "fast-math", "--against", "default"});
    const uint64_t nan = user.nan();
    ASSERT_GT(nan, 1000U);
    EXPECT_EQ(user["against"]["nan"], 0);

    const PixelPosition handle = user.centre("split handle");
    const size_t half = count_color(user.look(), nan_color);
    user.drag(handle, {handle.x - 30, handle.y});
    const size_t less = count_color(user.look(), nan_color);
    EXPECT_GT(less, 0U);
    EXPECT_LT(less, half * 3 / 4);
    const auto saved = [&](const std::string& name) {
        user.press("ctrl+s");
        user.enter(name);
        return read_png(user.folder / name).image;
    };
    // The divider covers two columns of the screen.
    EXPECT_NEAR(double(count_color(saved("split.png"), nan_color)), double(less),
                user.place("picture").height);

    user.press("space");
    EXPECT_EQ(count_color(user.look(), nan_color), 0U);
    EXPECT_EQ(count_color(saved("b.png"), nan_color), 0U);
    user.press("ctrl+c");
    EXPECT_LACKS(user.desktop.clipboard(), "fast-math");
    user.press("space");
    EXPECT_EQ(count_color(user.look(), nan_color), nan);

    user.press("h");
    EXPECT_EQ(count_color(user.look(), nan_color), 0U);
    user.click("difference");
    user.move_to({2, 2});
    Region below_legend = user.place("picture");
    below_legend.y += 100;
    below_legend.height -= 100;
    const Image<Rgb8> difference = user.desktop.capture(below_legend);
    EXPECT_EQ(count_color(difference, nan_color), nan);
    EXPECT_EQ(count_color(difference, viewer::coverage_color), 0U);
    user.press("c");
    EXPECT_TRUE(user["against"].is_null());
}

TEST_P(Walk, FindsLoneAndHiddenPixels) {
    User user;
    const bool on_gpu = GetParam() == DeviceKind::gpu;
    const Size size = on_gpu ? Size{3840, 2160} : Size{480, 270};
    const PixelPosition first{size.width / 2 + 11, size.height / 2 - 21};
    const PixelPosition second{size.width / 2 - 31, size.height * 2 / 3};
    open_quad(
        user,
        shading_kernel(fmt::format("const bool lone = (s.pixel.x == {} && s.pixel.y == {}) || "
                                   "(s.pixel.x == {} && s.pixel.y == {});\n"
                                   "const float root = sqrtf(lone ? scene.param(0) - 1 : 1);\n"
                                   "return {{root, fmaxf(sqrtf(s.position.x + 0.9f), 0), 0}};",
                                   first.x, first.y, second.x, second.y)),
        {"--size", fmt::format("{}x{}", size.width, size.height)});
    ASSERT_EQ(user.nan(), 2U);
    ASSERT_LT(user.place("picture").width, size.width / 2 + 1);
    EXPECT_GE(count_color(user.look(), nan_color), 2U) << "shrinking must not lose them";
    EXPECT_NEAR(user.centre("marker 0").x, user.point_of(first).x, 1);
    EXPECT_NEAR(user.centre("marker 1").y, user.point_of(second).y, 1);

    for (const PixelPosition expected : {first, second, first}) {
        user.press("n");
        EXPECT_EQ(user["explanation"]["pixel"], Json::array({expected.x, expected.y}));
    }
    user.click(PixelPosition{user.centre("marker 1").x + 2, user.centre("marker 1").y});
    EXPECT_EQ(user["explanation"]["pixel"], Json::array({second.x, second.y}));
    user.press("Escape");

    const Json passes = user["passes"];
    user.move_to(user.centre("marker 0"));
    for (int turn = 0; turn < 24 && !user.sees("pixel values"); ++turn) user.scroll(true);
    ASSERT_TRUE(user.sees("pixel values"));
    const PixelPosition zoomed = user.point_of(first), moved{zoomed.x - 20, zoomed.y + 30};
    user.drag(zoomed, moved);
    EXPECT_EQ(user.point_of(first).y, moved.y);
    EXPECT_EQ(user["passes"], passes) << "zooming renders nothing";
    user.click(moved);
    EXPECT_EQ(user["explanation"]["pixel"], Json::array({first.x, first.y}));
    EXPECT_EQ(user["explanation"]["findings"][0]["line"], 4);
    EXPECT_TRUE(user.sees("values of line 4"));
    user.press("Escape");
    user.press("a");

    constexpr Rgb8 orange{255, 152, 32};
    EXPECT_GT(user["hidden"], 100);
    EXPECT_EQ(count_color(user.look(), orange), 0U);
    user.click("count hidden");
    EXPECT_GT(count_color(user.look(), orange), 20U);
}

TEST_P(Walk, GathersSamplesAndDrawsTheBadRay) {
    User user;
    open_quad(user, R"(#include <nancast/kernel.h>
__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const bool is_bad = scene.sample() == 2 && s.pixel.x == 16 && s.pixel.y == 16;
    const float below = is_bad ? -1 - scene.param(0) : 1;
    const bool is_dark = scene.occluded(s.ray_toward({1, 0, 1}));
    const float slope = sqrtf(below);
    return {slope, float(is_dark), float(scene.occluded(s.ray_toward({0, slope, 1})))};
})",
              {"--size", "32x32", "--samples", "6"});
    EXPECT_EQ(user["picture"]["samples"], 6);
    ASSERT_EQ(user.nan(), 1U);
    user.press("ctrl+s");
    user.click("Save");
    expect_equals_render(user, read_png(user.folder / "mine.png").image);
    user.press("n");
    EXPECT_EQ(user["explanation"]["findings"][0]["sample"], 2);
    user.click("step at mine.cu:6");
    EXPECT_TRUE(user.sees("values of line 6"));

    const auto rays = [&] {
        std::vector<std::string> names;
        for (const auto& [name, place] : user["widgets"].items()) {
            if (name.starts_with("ray ") || name.starts_with("bad ray ")) names.push_back(name);
        }
        return names;
    };
    EXPECT_EQ(rays(), (std::vector<std::string>{"bad ray 8", "ray 7"}));
    const PixelPosition middle = user.centre("picture");
    user.drag(middle, {middle.x + 25, middle.y + 10});
    EXPECT_EQ(rays(), (std::vector<std::string>{"bad ray 8", "ray 6", "ray 7"}));
}

TEST_P(Walk, SurvivesAKernelThatFaults) {
    User user;
    open_quad(user, shading_kernel("return {0, 1, 0};"), {"--size", "64x64"});
    const PixelPosition middle = user.centre("picture");
    user.drag(middle, {middle.x + 20, middle.y});
    const std::vector<std::string> view = user.arguments();

    user.folder.write(
        "mine.cu",
        shading_kernel("const float* nowhere = reinterpret_cast<const "
                       "float*>(size_t(scene.param(0)) + 64);\nreturn {*nowhere, 0, 0};"));
    user.settle("the line is named", [&] { return !user["findings"].empty(); });
    EXPECT_EQ(user["findings"][0]["cause"], "out-of-bounds");
    EXPECT_EQ(user["findings"][0]["line"], 4);
    EXPECT_EQ(user.sees("Back to the GPU"), GetParam() == DeviceKind::gpu);

    user.folder.write("mine.cu", shading_kernel("return {0, 0, 1};"));
    user.settle("it runs again",
                [&] { return !user.sees("error") && user["findings"] == Json::array(); });
    EXPECT_EQ(user["picture"]["device"], "emulator");
    EXPECT_GT(count_color(user.look(), {0, 0, 255}), 100U);
    if (GetParam() != DeviceKind::gpu) return;

    user.click("Back to the GPU");
    user.settle("the GPU is back", [&] { return user["picture"]["device"] == "gpu"; });
    EXPECT_EQ(user["gpu_fault"], "");
    EXPECT_EQ(user["zero_copy"], Desktop::is_given());
    EXPECT_EQ(user.arguments(), view);
}

TEST_P(Walk, SurvivesAKernelThatIsTooSlow) {
    User user;
    open_quad(user, shading_kernel("return {0, 1, 0};"), {"--size", "32x32", "--timeout", "0.5"});
    // Seconds on a GPU, which nothing could stop if the loop were endless.
    user.folder.write(
        "mine.cu",
        shading_kernel(
            "float x = s.hit.t;\n"
            "for (int i = 0; i < 1000000000; ++i) x = x * x - 1.5f;\nreturn {x, 0, 0};"));
    user.settle("the loop is named", [&] { return !user["findings"].empty(); });
    EXPECT_EQ(user["findings"][0]["cause"], "endless-loop");
    EXPECT_EQ(user["findings"][0]["line"], 4);
    EXPECT_EQ(user.sees("Back to the GPU"), GetParam() == DeviceKind::gpu);
    EXPECT_GT(count_color(user.look(), {0, 255, 0}), 100U) << "the last picture stays";

    user.folder.write("mine.cu", shading_kernel("return {0, 0, 1};"));
    user.settle("it runs again",
                [&] { return !user.sees("error") && user["findings"] == Json::array(); });
    EXPECT_GT(count_color(user.look(), {0, 0, 255}), 100U);
}

TEST_P(Walk, ExportsWhatItShows) {
    User user;
    open_quad(user, power_kernel, {"--variant", "fast-math"});
    user.click("Display");
    const PixelPosition slider = user.centre("param 0");
    user.drag(slider, {slider.x + 40, slider.y});
    EXPECT_CONTAINS(argument_of(user, "--param"), "0=0.");
    const Image<Rgb8> screen = user.look();

    user.click("Save PNG");
    user.enter("saved.png");
    EXPECT_EQ(count_unequal(read_png(user.folder / "saved.png").image, screen), 0U);
    user.folder.write("kept.png", "precious");
    user.press("ctrl+s");
    user.enter("kept.png");
    EXPECT_TRUE(user.sees("dialog error"));
    user.press("Escape");
    EXPECT_EQ(read_file(user.folder / "kept.png"), "precious");

    user.click("Copy command");
    const std::string path = "PATH=" + nancast_program().parent_path().string() + ":/usr/bin:/bin";
    const Outcome pasted =
        run_program({"env", "-C", user.folder.path(), path, "sh", "-c", user.desktop.clipboard()});
    ASSERT_EQ(pasted.status, 0) << pasted.err;
    EXPECT_EQ(count_unequal(read_png(user.folder / "mine.png").image, screen), 0U);

    user.click("Export reproducer");
    user.click("Save");
    EXPECT_CONTAINS(read_file(user.folder / "mine-repro.cu"), "powf(x, 2.0f)");

    user.click("Variants");
    user.click("default");
    user.click("Add to suite");
    user.click("Add");
    const Outcome suite =
        run_nancast({"test", user.folder / "suite.toml", "--update", "--device", device_word()});
    EXPECT_EQ(suite.status, 0) << suite.out << suite.err;
    EXPECT_TRUE(std::filesystem::exists(user.folder / "golden/mine.default.png")) << suite.out;
}

TEST_P(Walk, OpensExamplesAndShowsOrigins) {
    User user;
    user.start({"--device", device_word(), "--size", "120x180"});
    user.click("Examples");
    user.click("negative-power");
    EXPECT_EQ(user["picture"]["variant"], "fast-math");
    ASSERT_GT(user.nan(), 0U);

    user.press("m");
    user.press("8");
    EXPECT_EQ(user["picture"]["show"], "origin");
    expect_screen_equals_render(user);
    user.click("finding 0");
    EXPECT_EQ(user["explanation"]["findings"][0]["file"], "negative-power.cu");
    EXPECT_TRUE(user.sees("marked line"));

    user.click("twin");
    EXPECT_EQ(argument_of(user, "--example"), "negative-power-fixed");
    EXPECT_EQ(user.nan(), 0U);
}

TEST_P(Walk, NamesTheResponsibleSwitch) {
    User user;
    open_quad(user, power_kernel, {"--variant", "default,fast-intrinsics=on", "--size", "16x16"});
    // No cache holds this kernel's variants, so the search outlasts the next click.
    user.folder.write("tint.cuh", fmt::format("#define TINT 0.{}f\n", std::random_device()()));
    user.press("ctrl+r");
    user.click_and_go_on("Which switch is responsible?");
    user.wait_until("the search starts", [&] { return user.sees("cancel search"); });
    user.click_and_go_on("cancel search");
    user.settle("the search stops", [] { return true; });
    EXPECT_EQ(user["responsible"], Json::array());

    user.click("Which switch is responsible?");
    EXPECT_EQ(user["responsible"], Json::array({"fast-intrinsics"}));
    ASSERT_GT(user.nan(), 0U);
    user.click("fast-intrinsics=off");
    EXPECT_EQ(user.nan(), 0U);
}

NANCAST_ON_PTX_DEVICES(Walk);

}  // namespace
}  // namespace nancast::test
