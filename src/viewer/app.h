#pragma once

#include "viewer/gl/window.h"
#include "viewer/panels/panels.h"

namespace nancast::viewer {

/// Where a frame's milliseconds went, from its input up to the swap.
struct FrameTimes {
    double panels;   ///< Starting the render, and laying out the panels while it runs.
    double wait;     ///< For the rest of the render.
    double present;  ///< Until OpenGL has drawn the picture and the panels.

    double whole() const { return panels + wait + present; }
};

/// The window and its frame loop.
class App {
public:
    /// Never destroyed, since a worker may be in a kernel that doesn't end.
    static App& open(Workspace& workspace, const ViewerOptions& options);

    /// Waits for something to happen, and draws a frame if it has. False once the user has quit.
    bool step();

    /// Makes the next `step` draw.
    void invalidate() { frames_owed_ = std::max(frames_owed_, 1); }

    bool is_idle() const { return frames_owed_ == 0 && !session.busy() && !ui.png_to_save; }

    /// As JSON.
    std::string state() const;

    const std::unique_ptr<Window> window;
    Session& session;
    UiState ui;
    uint64_t frames = 0;  ///< How many have been drawn.

    /// For `--measure`: these run at the points in a frame where a drag and a click are handled.
    std::function<void()> on_drag, on_click;

    /// Gets each frame's times. While it is set, OpenGL is waited for on both sides of a swap.
    std::function<void(const FrameTimes&)> on_frame;

private:
    App(std::unique_ptr<Window> opened, Workspace& workspace, const ViewerOptions& options);

    void begin_frame();
    void draw(const Input& input, Stopwatch since_input);
    void write_state();
    void restart();

    ViewerOptions options_;
    Presenter presenter_;
    float scale_ = 0, density_ = 0;  ///< Those for which the theme was built.
    uint64_t keys_ = 0;
    int frames_owed_;
    std::string written_state_;
};

}  // namespace nancast::viewer
