#include "viewer/app.h"

#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "raycast/request/options.h"
#include "viewer/images/image_session.h"
#include "viewer/program/program_session.h"
#include "viewer/scene/scene_session.h"

namespace nancast {
namespace viewer {
namespace {

/// Dear ImGui needs a frame to take an event, and more to fit its windows to the outcome.
constexpr int frames_to_settle = 3;

/// How long a frame waits for its picture, so that a fast device's is never a frame late.
constexpr double patience_milliseconds = 8;
constexpr double notice_milliseconds = 6000;

std::unique_ptr<Window> open_window(Workspace& workspace, const ViewerOptions& options) {
    try {
        auto window = std::make_unique<Window>();
        // A mistake on the command line is better told there than in a window.
        if (options.is_of_scene()) workspace.job_for(options.request);
        std::ranges::for_each(options.images, ImageSession::check);
        window->open(options.window, options.ui_scale, true);
        return window;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::input) throw;
        fail_device("{}; `nancast render -o picture.png` needs none", error.what());
    }
}

Session& open_session(Workspace& workspace, const ViewerOptions& options) {
    if (options.program) return *new ProgramSession(options);
    if (!options.images.empty()) return *new ImageSession(options);
    return *new SceneSession(workspace, options);
}

/// Newer releases of Dear ImGui spread a burst of events over many frames.
bool has_waiting_events() {
#if IMGUI_VERSION_NUM >= 18700
    return !ImGui::GetCurrentContext()->InputEventsQueue.empty();
#else
    return false;
#endif
}

}  // namespace

App& App::open(Workspace& workspace, const ViewerOptions& options) {
    if (!options.state_file.empty()) require_writable(options.state_file);
    std::unique_ptr<Window> opened = open_window(workspace, options);
    if (options.is_of_scene() && options.request.device) workspace.device(*options.request.device);
    static App* const app = new App(std::move(opened), workspace, options);
    return *app;
}

App::App(std::unique_ptr<Window> opened, Workspace& workspace, const ViewerOptions& options)
    : window(std::move(opened)),
      session(open_session(workspace, options)),
      options_(options),
      frames_owed_(frames_to_settle) {
    IMGUI_CHECKVERSION();
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().LogFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window->handle(), true);
    if (!ImGui_ImplOpenGL3_Init("#version 330 core")) fail_device("Dear ImGui can't use OpenGL");
    ImGui_ImplOpenGL3_CreateDeviceObjects();
}

bool App::step() {
    const bool is_minimised = window->is_minimised();
    const Input input =
        window->wait(frames_owed_ > 0 && !is_minimised ? 0 : session.seconds_to_wait());
    const Stopwatch since_input;
    if (input.any) frames_owed_ = frames_to_settle;
    if (!session.notice.text.empty() && session.notice.age.milliseconds() > notice_milliseconds) {
        session.notice = {};
        invalidate();
    }
    if (input.dragged_to) follow_drag(session, ui, *input.dragged_to);
    if (on_drag) on_drag();
    try {
        // New text needs a second frame to be laid out, which a picture's next band brings anyway.
        if (session.update(0))
            frames_owed_ =
                std::max(frames_owed_, session.picture() && !session.picture().finished() ? 1 : 2);
        save_waiting_png(session, ui, presenter_);
        for (const Path& file : input.dropped) session.open_file(file);
    } catch (const Error& error) {
        session.tell(error.what(), true);
    }
    if (window->is_minimised()) {
        frames_owed_ = 0;
    } else if (frames_owed_ > 0) {
        --frames_owed_;
        draw(input, since_input);
        if (has_waiting_events()) frames_owed_ = frames_to_settle;
    }
    if (std::exchange(ui.wants_restart, false)) restart();
    write_state();
    return !ui.wants_quit && glfwWindowShouldClose(window->handle()) == 0;
}

void App::begin_frame() {
    // X11 measures a window in pixels and has a content scale; Wayland has denser pixels instead.
    const float density = std::max(1.0F, std::round(float(window->framebuffer_size().width) /
                                                    float(std::max(window->size().width, 1))));
    float content_scale = 1;
    glfwGetWindowContentScale(window->handle(), &content_scale, nullptr);
    const float scale = options_.ui_scale.value_or(content_scale / density);
    if (scale != scale_ || density != density_) {
        scale_ = scale;
        density_ = density;
#if IMGUI_VERSION_NUM >= 19200
        // These releases draw glyphs on demand, at the framebuffer's density.
        apply_theme(scale, 1);
#else
        apply_theme(scale, density);
        ImGui_ImplOpenGL3_DestroyFontsTexture();
        ImGui_ImplOpenGL3_CreateFontsTexture();
#endif
    }
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
}

void App::draw(const Input& input, Stopwatch since_input) {
    begin_frame();
    for (const char32_t pressed : input.keys) press_key(session, ui, pressed);
    keys_ += input.keys.size();
    if (on_click) on_click();
    draw_panels(session, ui);
    const Size framebuffer = window->framebuffer_size();
    presenter_.clear(framebuffer, backdrop_color);
    const double panels = since_input.lap();
    try {
        if (session.update(patience_milliseconds)) invalidate();
    } catch (const Error& error) {
        session.tell(error.what(), true);
    }
    const double wait = since_input.lap();

    // It reads a pixel back, which would wait for any drawing that is under way.
    draw_magnifier(session, ui, presenter_);
    for (const Pane& pane : panes_of(session, ui)) presenter_.draw(framebuffer, pane.shown);
    glFlush();
    draw_marks(session, ui);
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    if (on_frame) {
        glFinish();
        on_frame({panels, wait, since_input.lap()});
    }
    glfwSwapBuffers(window->handle());
    if (on_frame) window->finish_swap();
    window->set_title(session.title());
    ++frames;
}

void App::write_state() {
    if (options_.state_file.empty()) return;
    std::string text = state();
    if (text == written_state_) return;
    // A reader must find the screen as the state describes it.
    glFinish();
    write_file(options_.state_file, text);
    written_state_ = std::move(text);
}

/// A process that has lost its GPU never gets it back, so this one becomes a new one.
void App::restart() {
    const Controls& controls = session.controls;
    const Size size = window->size();
    std::vector<std::string> words{"nancast", "view"};
    const auto add = [&](std::string_view option, const auto& value) {
        words.push_back(fmt::format("--{}={}", option, value));
    };
    std::ranges::copy(command_words(session.as<SceneSession>()->request_to_resume()),
                      std::back_inserter(words));
    add("window", fmt::format("{}x{}", size.width, size.height));
    add("exposure", controls.exposure);
    if (controls.against) add("against", variant_name(*controls.against));
    if (const auto& selection = session.selection)
        add("pixel", fmt::format("{},{}", selection->pixel.x, selection->pixel.y));
    if (options_.ui_scale) add("ui-scale", *options_.ui_scale);
    if (!options_.state_file.empty()) add("state", options_.state_file.string());

    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    // The driver keeps a context, and any kernel still running in it, until its files are closed.
    close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);
    execv("/proc/self/exe", arguments.data());
    session.tell(fmt::format("nancast can't restart: {}", std::strerror(errno)), true);
}

}  // namespace viewer

ViewerOutcome run_viewer(Workspace& workspace, const ViewerOptions& options) {
    viewer::App& app = viewer::App::open(workspace, options);
    while (app.step()) {
    }
    const viewer::Analysis* analysis = app.session.current_analysis();
    U32 found = flags_of(app.session.picture().counts);
    if (analysis != nullptr)
        found |= flags_of(analysis->counts) | flags_of(analysis->diagnosis.findings);
    if (const auto* program = app.session.as<viewer::ProgramSession>(); program && program->run())
        found |= program->run()->found;
    ViewerOutcome outcome{app.state(), found};
    app.session.finish();
    return outcome;
}

DisplayProbe probe_display(bool has_gpu) {
    DisplayProbe probe;
    try {
        viewer::Window window;
        window.open(Size{320, 240}, std::nullopt, false);
        probe.window = true;
        probe.renderer = window.renderer();
        viewer::PixelBuffer buffer;
        probe.interop = buffer.map(has_gpu).on_gpu != 0;
        buffer.unmap();
        probe.reason = has_gpu ? buffer.interop_failure() : "there is no GPU";
    } catch (const Error& error) {
        probe.interop = false;
        probe.reason = error.what();
    }
    return probe;
}

}  // namespace nancast
