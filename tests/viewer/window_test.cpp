// The window itself, with the built-in kernel.
#include <unistd.h>

#include <algorithm>

#include "image/png.h"
#include "support/devices.h"
#include "support/process.h"
#include "viewer/checks.h"

namespace nancast::test {
namespace {

class Window : public OnDevice {};

TEST_P(Window, PresentsEachViewAsRenderDoes) {
    User user;
    user.start({"--device", device_word(), "--ao", "2"});
    for (const char* view : {"1", "2", "3", "4", "5", "6", "7"}) {
        user.press(view);
        EXPECT_TRUE(user.sees("legend"));
        expect_screen_equals_render(user);
    }
    EXPECT_EQ(user["picture"]["show"], "problems");

    user.press("1");
    const Image<Rgb8> plain = user.look();
    user.press("plus");
    const Image<Rgb8> brighter = user.look();
    EXPECT_GT(brighter.at(100, 200).g, plain.at(100, 200).g);
    user.press("ctrl+s");
    user.click("Save");
    EXPECT_EQ(count_unequal(read_png(user.folder / "demo.png").image, brighter), 0U);
}

TEST_P(Window, MovesTheCameraResizesAndRests) {
    User user;
    user.start({user.folder.write("quad.obj", quad), "--eye", "0,0,9", "--target", "0,0,0",
                "--device", device_word()});
    const auto hit = [&] { return user["picture"]["hit"].get<uint64_t>(); };
    const uint64_t far = hit();
    const PixelPosition middle = user.centre("picture");
    user.move_to(middle);
    user.desktop.xdotool({"keydown", "ctrl"});
    user.scroll(true);
    user.desktop.xdotool({"keyup", "ctrl"});
    EXPECT_GT(hit(), far);
    user.drag(middle, {middle.x + 140, middle.y}, 3);
    const double panned = std::stod(argument_of(user, "--target"));
    EXPECT_LT(panned, -1);
    user.drag(middle, {middle.x + 140, middle.y}, 3, 4);
    user.move_to(middle);
    EXPECT_NEAR(std::stod(argument_of(user, "--target")), 2 * panned, 1e-3)
        << "a drag goes as far in four steps as in one, and ends with its button";
    user.press("f");
    EXPECT_EQ(argument_of(user, "--target"), "0,0,0");
    user.press("r");
    EXPECT_EQ(hit(), far);

    const Json size = user["picture"]["size"];
    user.desktop.resize({701, 333});
    user.settle("the picture follows", [&] { return user["picture"]["size"] != size; });
    EXPECT_EQ(user["picture"]["size"][0], user.place("picture").width);
    expect_screen_equals_render(user);

    const Json frames = user["frames"], passes = user["passes"];
    usleep(500'000);
    user.settle("it rests", [] { return true; });
    EXPECT_EQ(user["frames"], frames);
    EXPECT_EQ(user["passes"], passes);

    // A mesh that changes while the window is away is there when it comes back.
    user.desktop.set_minimised(true);
    user.settle("it is minimised", [&] { return user["minimised"] == true; });
    const Json frames_away = user["frames"];
    const uint64_t whole = hit();
    user.folder.write("quad.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nf 1 2 3\n");
    user.settle("the mesh reloads", [&] { return hit() < whole; });
    EXPECT_EQ(user["frames"], frames_away);
    user.desktop.set_minimised(false);
    user.settle("it is back", [&] { return user["frames"] > frames_away; });
    expect_screen_equals_render(user);
}

TEST_P(Window, TakesDroppedFilesGoodAndBad) {
    User user;
    user.start({"--device", device_word()});
    const Image<Rgb8> demo = user.look();
    for (const auto& [name, contents] :
         {std::pair{"broken %s##.obj", "v 0 0 0\nf 1 2 3\n"}, {"notes.txt", "no mesh"}}) {
        user.desktop.drop(user.folder.write(name, contents));
        user.settle("the error shows", [&, file = name] {
            return user["error"].get<std::string>().find(file) != std::string::npos;
        });
        EXPECT_TRUE(user.sees("error"));
        EXPECT_EQ(count_unequal(user.look(), demo), 0U);
    }
    user.click("reload");
    EXPECT_FALSE(user.sees("error"));

    const std::string mesh = user.folder.write("a quad é.obj", quad);
    user.desktop.drop(mesh);
    user.settle("the mesh opens", [&] { return user.arguments().front() == mesh; });
    expect_screen_equals_render(user);

    user.click("close Mesh");
    EXPECT_EQ(count_unequal(user.look(), demo), 0U);
    user.click("Mesh");
    user.click("entry a quad é.obj");
    user.click("Open");
    EXPECT_EQ(user.arguments().front(), mesh);

    user.press("F1");
    user.click("close help");
    EXPECT_FALSE(user.sees("close help"));
}

NANCAST_ON_THESE_DEVICES(Window, DeviceKind::gpu, DeviceKind::cpu);

TEST(Viewer, FollowsTheMonitorsScale) {
    int heights[2] = {};
    for (const int scale : {1, 2}) {
        User user;
        user.desktop.set_dots_per_inch(96 * scale);
        user.start({"--window", "480x320", "--device", "cpu"});
        heights[scale - 1] = user.place("Examples").height;
        EXPECT_EQ(user["picture"]["size"][0], user.place("picture").width);
    }
    EXPECT_EQ(heights[1], 2 * heights[0]);
}

TEST(Viewer, SavesAPictureLargerThanItsNarrowWindow) {
    User user;
    user.start({user.folder.write("quad.obj", quad), "--window", "640x300", "--size", "2100x1100",
                "--show", "barycentric", "--device", "cpu"});
    const Region help = user.place("Help");
    EXPECT_LE(help.x + help.width, 640);
    user.click("Export");
    user.click("Save PNG");
    user.click("Save");
    expect_equals_render(user, read_png(user.folder / "quad.png").image);
}

TEST(Viewer, ResizesFoldsAndRemembersItsPanels) {
    User user;
    const std::vector<std::string> arguments{"--window", "1280x800", "--size",
                                             "8x8",      "--device", "cpu"};
    user.start(arguments);
    EXPECT_GE(user.place("stage").width, 640);
    const PixelPosition right = user.centre("divider"), below = user.centre("source divider");
    user.drag(right, {1030, right.y});
    user.drag(below, {below.x, 770});
    EXPECT_EQ(user.quit(), 0);

    user.start(arguments);
    EXPECT_EQ(user.place("findings panel").width, 250);
    EXPECT_FALSE(user.sees("source panel"));
    user.press("p");
    EXPECT_GT(user.place("stage").width, 1260);
    user.press("p");
    user.desktop.resize({800, 600});
    user.settle("the panels follow", [&] { return user["window"][0] == 800; });
    const Region stage = user.place("stage"), controls = user.place("controls panel");
    EXPECT_LE(controls.x + controls.width, stage.x);
    EXPECT_LE(stage.x + stage.width, user.place("findings panel").x);
    EXPECT_LE(stage.y + stage.height, user.place("source panel").y);
    EXPECT_GE(stage.width, 250);
}

TEST(Viewer, RefinesASlowPictureAndAnswersMeanwhile) {
    User user;
    user.start({"--device", "cpu", "--variant", "default,accel=all-pairs", "--ao", "64"}, false);
    user.wait_until("a preview shows",
                    [&] { return user["picture"].is_object() && user["picture"]["hit"] > 0; });
    user.desktop.move_mouse({2, 2});
    user.desktop.xdotool({"key", "F1"});
    user.wait_until("help opens", [&] { return user.sees("close help"); });
    EXPECT_LT(user["picture"]["rows"], user["picture"]["size"][1]);
    EXPECT_EQ(user.quit(), 0);
}

TEST(Viewer, FitsThePictureToAnOpenGlWithSmallBuffers) {
    User user;
    setenv("GALLIUM_DRIVER", "softpipe", 1);
    user.start({"--device", "cpu", "--window", "1000x400", "--ui-scale", "0.5"});
    unsetenv("GALLIUM_DRIVER");
    EXPECT_EQ(user["error"], "");
    EXPECT_GT(user["picture"]["hit"], 0);
}

TEST(Viewer, MeasuresItself) {
    const User user;
    const Outcome outcome = run_program(
        {"env", "DISPLAY=" + user.desktop.name(), "XDG_CONFIG_HOME=" + user.folder / "settings",
         nancast_program(), "view", user.folder.write("quad.obj", quad), "--size", "16x16",
         "--window", "320x240", "--measure", "2", "--json"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Json figures = Json::parse(outcome.out);
    EXPECT_EQ(figures.at("magnifier"), true);
    EXPECT_EQ(figures.at("idle_frames"), 0);
    EXPECT_EQ(figures.at("idle_passes"), 0);
    for (const char* name : {"frame_ms", "switch_frames", "reload_ms"})
        EXPECT_GT(figures.at(name), 0) << name;
}

TEST(Viewer, WithNoDisplayPointsToRender) {
    for (const char* display : {"DISPLAY=", "DISPLAY=nonsense"}) {
        const Outcome outcome =
            run_program({"env", "-u", "WAYLAND_DISPLAY", display, nancast_program()});
        EXPECT_EQ(outcome.status, 3);
        EXPECT_CONTAINS(outcome.err, "nancast render");
        EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
    }
}

TEST(Viewer, AddsNoLibraryThatAServerLacks) {
    const Outcome linked = run_program({"ldd", nancast_program()});
    EXPECT_CONTAINS(linked.out, "libc.so");
    for (const char* library : {"libglfw", "libGL", "libX11"}) EXPECT_LACKS(linked.out, library);
}

}  // namespace
}  // namespace nancast::test
