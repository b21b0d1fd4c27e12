#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "image/image.h"

struct GLFWwindow;

namespace nancast::viewer {

/// Keys that type nothing. Their values follow Unicode's, so that one number stands for any key.
namespace key {
constexpr char32_t escape = 0x110000;
constexpr char32_t f1 = escape + 1;
constexpr char32_t left = escape + 2;
constexpr char32_t right = escape + 3;
constexpr char32_t up = escape + 4;
constexpr char32_t down = escape + 5;

constexpr char32_t control(char letter) {
    return escape + 0x100 + static_cast<char32_t>(letter);
}
}  // namespace key

/// What has happened since the last look.
struct Input {
    bool any = false;
    bool resized = false;  ///< Or minimised, or brought back.
    std::optional<std::array<float, 2>>
        dragged_to;       ///< Where the mouse last was with a button down.
    std::u32string keys;  ///< Characters as the keyboard's layout types them, and those of `key`.
    std::vector<Path> dropped;
};

/// A window, with an OpenGL 3.3 context that is current on the thread that made it.
class Window {
public:
    /// Starts GLFW, and fails with the reason if there is no display.
    Window();
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();

    /// The room for a window on the first monitor, and how much larger things should be there.
    Size desktop_size() const;
    float desktop_scale() const;

    void open(Size size, bool visible);

    GLFWwindow* handle() const { return handle_; }
    std::string renderer() const;

    /// As of the last `wait`: asking an X server takes as long as a fast frame's rays.
    Size size() const { return size_; }
    Size framebuffer_size() const { return framebuffer_size_; }
    bool is_minimised() const { return is_minimised_; }

    float content_scale() const;
    bool should_close() const;

    void set_title(const std::string& title);
    void set_vsync(bool on);
    void swap();

    /// Sets OpenGL going on what it has been asked so far.
    void flush();

    /// Waits until OpenGL has done all that it was asked to.
    void finish();

    /// Waits until the display server has taken the last swap, which may be a copy.
    void finish_swap();

    /// Returns at the first event, at `wake`, or after `seconds`.
    Input wait(double seconds);

    /// Safe from any thread.
    static void wake();

private:
    void listen();
    void measure();

    GLFWwindow* handle_ = nullptr;
    std::string title_;
    Size size_, framebuffer_size_;
    bool is_minimised_ = false;
    Input input_;
};

}  // namespace nancast::viewer
