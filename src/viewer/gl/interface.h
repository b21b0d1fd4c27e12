#pragma once

#include "viewer/gl/window.h"

namespace nancast::viewer {

/// Dear ImGui on a window.
class Interface {
public:
    /// With no `scale`, text and widgets follow that of the window's monitor.
    Interface(Window& window, std::optional<float> scale);
    Interface(const Interface&) = delete;
    Interface& operator=(const Interface&) = delete;
    ~Interface();

    void begin_frame();
    void end_frame();

    /// Newer releases spread a burst of events over many frames.
    static bool has_waiting_events();

private:
    Window& window_;
    std::optional<float> fixed_scale_;
    float scale_ = 0;
    float density_ = 0;
};

}  // namespace nancast::viewer
