#pragma once

#include <GLFW/glfw3.h>
#include <imgui.h>

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "image/image.h"

namespace nancast::viewer {

/// Must come before any GLFW call. Fails if the library isn't installed.
void open_glfw();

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
    bool resized = false;              ///< Or minimised, or brought back.
    std::optional<ImVec2> dragged_to;  ///< Where the mouse last was with a button down.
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

    /// With no `size`, it suits the first monitor, at `scale` or else at that monitor's own.
    void open(std::optional<Size> size, std::optional<float> scale, bool visible);

    GLFWwindow* handle() const { return handle_; }
    std::string renderer() const;

    /// As of the last `wait`: asking an X server takes as long as a fast frame's rays.
    Size size() const { return size_; }
    Size framebuffer_size() const { return framebuffer_size_; }
    bool is_minimised() const { return is_minimised_; }

    void set_title(const std::string& title);

    /// Waits until the display server has taken the last swap, which may be a copy.
    void finish_swap();

    /// Returns at the first event, which `glfwPostEmptyEvent` makes too, or after `seconds`.
    Input wait(double seconds);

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
