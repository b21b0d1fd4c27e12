// Defines the GLFW functions that the viewer and Dear ImGui call, as forwards to a library that is
// opened at run time. Linking it would keep every command from starting on a server with no X.
#include <dlfcn.h>

#include <tuple>

#include "base/error.h"
#include "viewer/gl/window.h"

namespace nancast::viewer {
namespace {

void* glfw_handle = nullptr;

template <class Function>
struct Signature;

template <class Returned, class... Parameters>
struct Signature<Returned(Parameters...)> {
    using Result = Returned;
    template <size_t index>
    using Parameter = std::tuple_element_t<index, std::tuple<Parameters...>>;
};

}  // namespace

void open_glfw() {
    if (glfw_handle != nullptr) return;
    void* handle = dlopen("libglfw.so.3", RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) fail_device("GLFW is not installed: {}", dlerror());
    if (dlsym(handle, "glfwGetError") == nullptr) fail_device("GLFW is older than 3.3");
    glfw_handle = handle;
}

}  // namespace nancast::viewer

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NANCAST_SIGNATURE(name) nancast::viewer::Signature<decltype(name)>
#define NANCAST_PARAMETER(name, index) NANCAST_SIGNATURE(name)::Parameter<index> p##index
#define NANCAST_ARGUMENT(name, index) p##index
#define NANCAST_LIST_0(item, name)
#define NANCAST_LIST_1(item, name) item(name, 0)
#define NANCAST_LIST_2(item, name) NANCAST_LIST_1(item, name), item(name, 1)
#define NANCAST_LIST_3(item, name) NANCAST_LIST_2(item, name), item(name, 2)
#define NANCAST_LIST_4(item, name) NANCAST_LIST_3(item, name), item(name, 3)
#define NANCAST_LIST_5(item, name) NANCAST_LIST_4(item, name), item(name, 4)

#define NANCAST_FORWARD(name, count)                                                       \
    NANCAST_SIGNATURE(name)::Result name(NANCAST_LIST_##count(NANCAST_PARAMETER, name)) {  \
        static const auto real =                                                           \
            reinterpret_cast<decltype(&name)>(dlsym(nancast::viewer::glfw_handle, #name)); \
        return real(NANCAST_LIST_##count(NANCAST_ARGUMENT, name));                         \
    }

NANCAST_FORWARD(glfwCreateStandardCursor, 1)
NANCAST_FORWARD(glfwCreateWindow, 5)
NANCAST_FORWARD(glfwDestroyCursor, 1)
NANCAST_FORWARD(glfwGetClipboardString, 1)
NANCAST_FORWARD(glfwGetCursorPos, 3)
NANCAST_FORWARD(glfwGetError, 1)
NANCAST_FORWARD(glfwGetFramebufferSize, 3)
NANCAST_FORWARD(glfwGetGamepadState, 2)
NANCAST_FORWARD(glfwGetInputMode, 2)
NANCAST_FORWARD(glfwGetJoystickAxes, 2)
NANCAST_FORWARD(glfwGetJoystickButtons, 2)
NANCAST_FORWARD(glfwGetKey, 2)
NANCAST_FORWARD(glfwGetKeyName, 2)
NANCAST_FORWARD(glfwGetMonitorContentScale, 3)
NANCAST_FORWARD(glfwGetMonitorWorkarea, 5)
NANCAST_FORWARD(glfwGetMouseButton, 2)
NANCAST_FORWARD(glfwGetPrimaryMonitor, 0)
NANCAST_FORWARD(glfwGetProcAddress, 1)
NANCAST_FORWARD(glfwGetTime, 0)
NANCAST_FORWARD(glfwGetWindowAttrib, 2)
NANCAST_FORWARD(glfwGetWindowContentScale, 3)
NANCAST_FORWARD(glfwGetWindowSize, 3)
NANCAST_FORWARD(glfwGetWindowUserPointer, 1)
NANCAST_FORWARD(glfwInit, 0)
NANCAST_FORWARD(glfwInitHint, 2)
NANCAST_FORWARD(glfwMakeContextCurrent, 1)
NANCAST_FORWARD(glfwPollEvents, 0)
NANCAST_FORWARD(glfwPostEmptyEvent, 0)
NANCAST_FORWARD(glfwSetCharCallback, 2)
NANCAST_FORWARD(glfwSetClipboardString, 2)
NANCAST_FORWARD(glfwSetCursor, 2)
NANCAST_FORWARD(glfwSetCursorEnterCallback, 2)
NANCAST_FORWARD(glfwSetCursorPos, 3)
NANCAST_FORWARD(glfwSetCursorPosCallback, 2)
NANCAST_FORWARD(glfwSetDropCallback, 2)
NANCAST_FORWARD(glfwSetErrorCallback, 1)
NANCAST_FORWARD(glfwSetFramebufferSizeCallback, 2)
NANCAST_FORWARD(glfwSetInputMode, 3)
NANCAST_FORWARD(glfwSetKeyCallback, 2)
NANCAST_FORWARD(glfwSetMonitorCallback, 1)
NANCAST_FORWARD(glfwSetMouseButtonCallback, 2)
NANCAST_FORWARD(glfwSetScrollCallback, 2)
NANCAST_FORWARD(glfwSetWindowContentScaleCallback, 2)
NANCAST_FORWARD(glfwSetWindowFocusCallback, 2)
NANCAST_FORWARD(glfwSetWindowIconifyCallback, 2)
NANCAST_FORWARD(glfwSetWindowRefreshCallback, 2)
NANCAST_FORWARD(glfwSetWindowSizeCallback, 2)
NANCAST_FORWARD(glfwSetWindowSizeLimits, 5)
NANCAST_FORWARD(glfwSetWindowTitle, 2)
NANCAST_FORWARD(glfwSetWindowUserPointer, 2)
NANCAST_FORWARD(glfwSwapBuffers, 1)
NANCAST_FORWARD(glfwSwapInterval, 1)
NANCAST_FORWARD(glfwTerminate, 0)
NANCAST_FORWARD(glfwWaitEventsTimeout, 1)
NANCAST_FORWARD(glfwWindowHint, 2)
NANCAST_FORWARD(glfwWindowShouldClose, 1)
// NOLINTEND(bugprone-macro-parentheses)
