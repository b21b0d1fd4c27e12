#pragma once

namespace nancast::viewer {

/// Must come before any GLFW call. Fails if the library isn't installed.
void open_glfw();

}  // namespace nancast::viewer
