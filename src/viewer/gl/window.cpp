#include "viewer/gl/window.h"

#include <glad/gl.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/error.h"

namespace nancast::viewer {
namespace {

std::string glfw_error() {
    const char* description = nullptr;
    glfwGetError(&description);
    return description != nullptr ? description : "GLFW gives no reason";
}

/// Also notes that something has happened.
Input& input_of(GLFWwindow* window) {
    Input& input = *static_cast<Input*>(glfwGetWindowUserPointer(window));
    input.any = true;
    return input;
}

std::optional<char32_t> silent_key(int code, int scancode, int modifiers) {
    constexpr std::pair<int, char32_t> named[] = {
        {GLFW_KEY_ESCAPE, key::escape}, {GLFW_KEY_F1, key::f1}, {GLFW_KEY_LEFT, key::left},
        {GLFW_KEY_RIGHT, key::right},   {GLFW_KEY_UP, key::up}, {GLFW_KEY_DOWN, key::down}};
    for (const auto& [known, pressed] : named) {
        if (code == known) return pressed;
    }
    if ((modifiers & GLFW_MOD_CONTROL) == 0) return std::nullopt;
    const char* name = glfwGetKeyName(code, scancode);
    if (name != nullptr && name[0] >= 'a' && name[0] <= 'z') return key::control(name[0]);
    return std::nullopt;
}

bool is_set(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0';
}

Size default_window_size(std::optional<float> ui_scale) {
    Size desktop;
    float scale = 1;
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &desktop.width, &desktop.height);
        glfwGetMonitorContentScale(monitor, &scale, nullptr);
    }
    if (desktop.area() == 0) desktop = {1920, 1080};
    return {std::min(int(1760 * ui_scale.value_or(scale)), desktop.width * 19 / 20),
            std::min(int(940 * ui_scale.value_or(scale)), desktop.height * 9 / 10)};
}

}  // namespace

Window::Window() {
    if (!is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY")) fail_device("there is no display");
    open_glfw();
#ifdef GLFW_PLATFORM
    // GLFW 3.4 tries Wayland first, whose library prints an error of its own if there is none.
    if (!is_set("WAYLAND_DISPLAY")) glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
    if (glfwInit() == GLFW_FALSE) fail_device("the display won't open: {}", glfw_error());
}

Window::~Window() {
    glfwTerminate();  // It destroys the window too.
}

void Window::open(std::optional<Size> size, std::optional<float> scale, bool visible) {
    const auto [width, height] = size.value_or(default_window_size(scale));
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_VISIBLE, visible ? GLFW_TRUE : GLFW_FALSE);
    handle_ = glfwCreateWindow(width, height, "nancast", nullptr, nullptr);
    if (handle_ == nullptr) fail_device("the display offers no OpenGL 3.3: {}", glfw_error());
    glfwMakeContextCurrent(handle_);
    if (gladLoadGL(glfwGetProcAddress) == 0) fail_device("OpenGL's functions won't load");
    glfwSetWindowSizeLimits(handle_, 320, 240, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwSwapInterval(1);
    listen();
    measure();
}

// Dear ImGui installs its own callbacks later, and calls these from them.
void Window::listen() {
    glfwSetWindowUserPointer(handle_, &input_);
    const auto notice = [](GLFWwindow* window, auto...) { input_of(window); };
    glfwSetCursorPosCallback(handle_, [](GLFWwindow* window, double x, double y) {
        Input& input = input_of(window);
        for (const int button :
             {GLFW_MOUSE_BUTTON_LEFT, GLFW_MOUSE_BUTTON_RIGHT, GLFW_MOUSE_BUTTON_MIDDLE}) {
            if (glfwGetMouseButton(window, button) == GLFW_PRESS)
                input.dragged_to = ImVec2(float(x), float(y));
        }
    });
    glfwSetCursorEnterCallback(handle_, notice);
    glfwSetMouseButtonCallback(handle_, notice);
    glfwSetScrollCallback(handle_, notice);
    const auto resized = [](GLFWwindow* window, auto...) { input_of(window).resized = true; };
    glfwSetWindowSizeCallback(handle_, resized);
    glfwSetFramebufferSizeCallback(handle_, resized);
    glfwSetWindowContentScaleCallback(handle_, notice);
    glfwSetWindowFocusCallback(handle_, notice);
    glfwSetWindowIconifyCallback(handle_, resized);
    glfwSetWindowRefreshCallback(handle_, notice);
    glfwSetCharCallback(handle_, [](GLFWwindow* window, unsigned character) {
        input_of(window).keys += static_cast<char32_t>(character);
    });
    const auto on_key = [](GLFWwindow* window, int code, int scancode, int action, int modifiers) {
        Input& input = input_of(window);
        if (action == GLFW_RELEASE) return;
        if (const auto pressed = silent_key(code, scancode, modifiers)) input.keys += *pressed;
    };
    glfwSetKeyCallback(handle_, on_key);
    glfwSetDropCallback(handle_, [](GLFWwindow* window, int count, const char** paths) {
        std::vector<Path>& dropped = input_of(window).dropped;
        dropped.insert(dropped.end(), paths, paths + count);
    });
}

std::string Window::renderer() const {
    const auto* name = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
    return name != nullptr ? name : "";
}

void Window::measure() {
    glfwGetWindowSize(handle_, &size_.width, &size_.height);
    glfwGetFramebufferSize(handle_, &framebuffer_size_.width, &framebuffer_size_.height);
    is_minimised_ =
        glfwGetWindowAttrib(handle_, GLFW_ICONIFIED) != 0 || framebuffer_size_.area() == 0;
}

void Window::set_title(const std::string& title) {
    if (title == title_) return;
    title_ = title;
    glfwSetWindowTitle(handle_, title.c_str());
}

void Window::finish_swap() {
    glFinish();
    // An X server answers in turn.
    glfwGetWindowSize(handle_, nullptr, nullptr);
}

Input Window::wait(double seconds) {
    if (seconds > 0 && !input_.any) {
        glfwWaitEventsTimeout(seconds);
    } else {
        glfwPollEvents();
    }
    if (input_.resized) measure();
    return std::exchange(input_, {});
}

}  // namespace nancast::viewer
