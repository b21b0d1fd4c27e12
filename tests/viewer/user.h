#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "support/files.h"
#include "viewer/desktop.h"

namespace nancast::test {

using Json = nlohmann::json;

/// Someone at the shipped program's window, with a mouse and a keyboard. Each action returns once
/// the viewer has taken it and come to rest, and throws if it doesn't.
class User {
public:
    User() : desktop(folder.path()) {}

    /// Runs `nancast view`, small unless the arguments say otherwise.
    void start(const std::vector<std::string>& arguments, bool waits = true);

    /// As of the last wait.
    const Json& operator[](const char* name) const { return state_.at(name); }
    uint64_t nan() const { return state_.at("picture").at("nan"); }
    bool sees(const std::string& widget) const { return state_.at("widgets").contains(widget); }
    Region place(const std::string& widget) const;
    PixelPosition centre(const std::string& widget) const;

    /// Where a pixel of the picture lies in the window.
    PixelPosition point_of(PixelPosition pixel) const;

    void wait_until(const std::string& what, const std::function<bool()>& is_so);

    /// The same, and then until the viewer is idle.
    void settle(const std::string& what, const std::function<bool()>& is_so);

    void move_to(PixelPosition point);
    void click(PixelPosition point);
    void click(const std::string& widget) { click(centre(widget)); }

    /// Unlike the rest, this doesn't wait for the viewer to come to rest.
    void click_and_go_on(const std::string& widget);

    void drag(PixelPosition from, PixelPosition to, int button = 1, int steps = 1);
    void scroll(bool up);
    void press(const std::string& keys);

    /// Into the field that has the keyboard, and then Return.
    void enter(const std::string& text);

    /// The picture as the screen has it, with the mouse out of the way.
    Image<Rgb8> look();

    /// The words for `render` that the viewer gives for its picture.
    std::vector<std::string> arguments() const { return state_.at("picture").at("arguments"); }

    /// Presses Ctrl+Q, and returns the exit status.
    int quit();

    ScratchFolder folder;
    Desktop desktop;

private:
    void act(const std::vector<std::string>& xdotool);

    std::unique_ptr<Child> viewer_;
    Json state_;
};

}  // namespace nancast::test
