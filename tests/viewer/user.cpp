#include "viewer/user.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/stopwatch.h"
#include "support/process.h"

namespace nancast::test {

void User::start(const std::vector<std::string>& arguments, bool waits) {
    std::vector<std::string> words{"env",
                                   "-C",
                                   folder.path(),
                                   "DISPLAY=" + desktop.name(),
                                   "XDG_CONFIG_HOME=" + folder / "settings",
                                   nancast_program(),
                                   "view",
                                   "--state",
                                   folder / "state.json"};
    if (std::ranges::count(arguments, "--window") == 0)
        words.insert(words.end(), {"--window", "520x500", "--ui-scale", "0.5"});
    words.insert(words.end(), arguments.begin(), arguments.end());
    std::filesystem::remove(folder / "state.json");
    viewer_ = std::make_unique<Child>(words, folder / "out", folder / "err");
    wait_until("the window opens", [] { return true; });
    desktop.focus();
    if (waits) move_to({2, 2});
}

void User::wait_until(const std::string& what, const std::function<bool()>& is_so) {
    const Path file = folder / "state.json";
    constexpr double patience = 180'000;
    std::string last;
    for (const Stopwatch waited; waited.milliseconds() < patience; usleep(10'000)) {
        if (!viewer_->is_running())
            fail("the viewer ended with status {} before {}: {}", viewer_->status(), what,
                 read_file(folder / "err"));
        if (!std::filesystem::exists(file)) continue;
        std::string text = read_file(file);
        if (text == last) continue;
        last = std::move(text);
        state_ = Json::parse(last);
        if (is_so()) return;
    }
    if (state_.is_object()) state_.erase("widgets");
    fail("waited in vain until {}: {}", what, state_.dump());
}

void User::settle(const std::string& what, const std::function<bool()>& is_so) {
    wait_until(what, [&] { return state_["idle"] == true && is_so(); });
}

Region User::place(const std::string& widget) const {
    if (!sees(widget)) fail("there is no '{}' among {}", widget, state_.at("widgets").dump());
    const std::array<int, 4> bounds = state_.at("widgets").at(widget);
    return {bounds[0], bounds[1], bounds[2] - bounds[0], bounds[3] - bounds[1]};
}

PixelPosition User::centre(const std::string& widget) const {
    const Region region = place(widget);
    return {region.x + region.width / 2, region.y + region.height / 2};
}

PixelPosition User::point_of(PixelPosition pixel) const {
    const Region region = place("picture");
    const std::array<int, 2> size = state_.at("picture").at("size");
    return {region.x + (2 * pixel.x + 1) * region.width / (2 * size[0]),
            region.y + (2 * pixel.y + 1) * region.height / (2 * size[1])};
}

void User::move_to(PixelPosition point) {
    desktop.move_mouse(point);
    settle("the mouse arrives", [&] { return state_["mouse"] == Json::array({point.x, point.y}); });
}

void User::act(const std::vector<std::string>& xdotool) {
    const uint64_t before = state_["frames"];
    desktop.xdotool(xdotool);
    settle("it takes " + xdotool.back(), [&] { return state_["frames"] > before; });
}

void User::click(PixelPosition point) {
    drag(point, point);
}

void User::click_and_go_on(const std::string& widget) {
    const PixelPosition point = centre(widget);
    desktop.move_mouse(point);
    wait_until("the mouse arrives", [&] {
        return state_["mouse"] == Json::array({point.x, point.y});
    });
    for (const bool down : {true, false}) {
        desktop.xdotool({down ? "mousedown" : "mouseup", "1"});
        wait_until("the button moves", [&] { return state_["mouse_down"] == down; });
    }
}

void User::drag(PixelPosition from, PixelPosition to, int button, int steps) {
    move_to(from);
    for (const bool down : {true, false}) {
        desktop.xdotool({down ? "mousedown" : "mouseup", std::to_string(button)});
        settle("the button moves", [&] { return state_["mouse_down"] == down; });
        if (!down || (to.x == from.x && to.y == from.y)) continue;
        for (int i = 1; i <= steps; ++i)
            move_to({from.x + (to.x - from.x) * i / steps, from.y + (to.y - from.y) * i / steps});
    }
}

void User::scroll(bool up) {
    act({"click", up ? "4" : "5"});
}

void User::press(const std::string& keys) {
    const uint64_t before = state_["keys"];
    desktop.xdotool({"key", keys});
    settle("it takes " + keys, [&] { return state_["keys"] > before; });
}

void User::enter(const std::string& text) {
    settle("a field has the keyboard", [&] { return state_["typing"] == true; });
    const uint64_t before = state_["keys"];
    desktop.xdotool({"type", "--delay", "1", text});
    settle("it takes the text", [&] { return state_["keys"] >= before + text.size(); });
    // Dear ImGui before 1.87 misses a key that is up again by the next frame.
    act({"keydown", "Return"});
    act({"keyup", "Return"});
}

Image<Rgb8> User::look() {
    move_to({2, 2});
    return desktop.capture(place("picture"));
}

int User::quit() {
    desktop.xdotool({"key", "ctrl+q"});
    for (const Stopwatch waited; viewer_->is_running() && waited.milliseconds() < 60'000;)
        usleep(10'000);
    return viewer_->status();
}

}  // namespace nancast::test
