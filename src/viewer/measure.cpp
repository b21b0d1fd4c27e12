// `view --measure`: works the real window through its own frame loop, and times it.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "base/median.h"
#include "raycast/request/options.h"
#include "viewer/app.h"
#include "viewer/scene/orbit.h"
#include "viewer/scene/scene_session.h"

namespace nancast {
namespace viewer {
namespace {

constexpr std::string_view scratch_kernel = R"(#include <nancast/kernel.h>
__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene&) {{
    return s.color * powf(fabsf(nancast::math::dot(s.normal, s.view)), 1.{}f);
}}
)";

class Measurement {
public:
    explicit Measurement(App& app) : app_(app), session_(*app.session.as<SceneSession>()) {
        glfwSwapInterval(0);
        app.ui.hovers_middle = true;
        app.on_frame = [this](const FrameTimes& times) { frame_times_.push_back(times); };
        run_until([this] { return app_.is_idle(); });
    }

    /// Turns the camera a little for each frame.
    void orbit_for(int frames, nlohmann::ordered_json& figures) {
        constexpr int warm_up = 3;
        const Camera start = session_.camera();
        std::vector<double> kernel_times;
        for (int i = -warm_up; i < frames; ++i) {
            if (i == 0) frame_times_.clear();
            // From inside the frame, as the mouse does, so that the frame's time covers the render.
            app_.on_drag = [&] { session_.set_camera(orbit(start, 1e-3 * (i + warm_up + 1), 0)); };
            draw_one();
            if (i >= 0 && is_up_to_date()) kernel_times.push_back(session_.picture().milliseconds);
        }
        app_.on_drag = nullptr;
        figures["frames"] = frames;
        figures["magnifier"] = !app_.ui.readings.empty();
        figures["whole_frames"] = kernel_times.size();
        figures["frame_ms"] = median(times_of(&FrameTimes::whole));
        figures["slowest_frame_ms"] = std::ranges::max(times_of(&FrameTimes::whole));
        figures["panels_ms"] = median(times_of(&FrameTimes::panels));
        figures["wait_ms"] = median(times_of(&FrameTimes::wait));
        figures["present_ms"] = median(times_of(&FrameTimes::present));
        if (!kernel_times.empty()) figures["kernel_ms"] = median(kernel_times);

        const Stopwatch refining;
        const uint64_t before = app_.frames;
        // As though the mouse were moving over a panel.
        while (!is_up_to_date()) draw_one();
        figures["refine_ms"] = refining.milliseconds();
        if (app_.frames > before)
            figures["refining_fps"] = 1000 * double(app_.frames - before) / refining.milliseconds();
        session_.set_camera(start);
        settle();
    }

    /// Times the switch to a variant that is already compiled.
    void switch_variant(nlohmann::ordered_json& figures) {
        const Variant first = session_.controls.variant;
        Variant other = first;
        other.fmad = !other.fmad;
        for (const Variant& variant : {other, first}) {
            const uint64_t before = app_.frames;
            const Stopwatch stopwatch;
            app_.on_click = [&] { session_.controls.variant = variant; };
            draw_one();
            app_.on_click = nullptr;
            while (session_.picture().shot.job.variant != variant) draw_one();
            figures["switch_frames"] = app_.frames - before;
            figures["switch_ms"] = stopwatch.milliseconds();
            settle();
        }
    }

    void stand_idle(nlohmann::ordered_json& figures) {
        const uint64_t frames = app_.frames;
        const uint64_t steps = session_.canvas.steps();
        const Stopwatch stopwatch;
        run_until([&] { return stopwatch.milliseconds() > 500; });
        figures["idle_frames"] = app_.frames - frames;
        figures["idle_passes"] = session_.canvas.steps() - steps;
    }

    /// Times the reload of a scratch kernel, changed at each save so that no cache holds it.
    void save_kernel(const Path& file, nlohmann::ordered_json& figures) {
        std::vector<double> times;
        std::random_device random;
        for (int i = 0; i < 4; ++i) {
            const std::string source = fmt::format(scratch_kernel, random());
            const Stopwatch stopwatch;
            write_file(file, source);
            if (i == 0) session_.change(&Request::kernel, file);
            run_until([&] {
                const auto& kernel = session_.picture().shot.job.kernel;
                return kernel && kernel->text == source;
            });
            if (i > 0) times.push_back(stopwatch.milliseconds());
        }
        figures["reload_ms"] = median(times);
    }

    /// Right after `save_kernel`, whose last kernel has yet to be compiled for watching.
    void orbit_while_busy(nlohmann::ordered_json& figures) {
        run_until([this] { return app_.is_idle() || session_.analyser.is_watching(); });
        frame_times_.clear();
        app_.on_drag = [this] { session_.set_camera(orbit(session_.camera(), 1e-3, 0)); };
        do {
            draw_one();
        } while (session_.analyser.is_watching());
        app_.on_drag = nullptr;
        figures["slowest_busy_frame_ms"] = std::ranges::max(times_of(&FrameTimes::whole));
    }

private:
    template <class Part>
    std::vector<double> times_of(Part part) const {
        std::vector<double> times(frame_times_.size());
        std::ranges::transform(frame_times_, times.begin(), part);
        return times;
    }

    bool is_up_to_date() const {
        const Job& job = session_.picture().shot.job;
        return session_.picture().finished() && job.camera.eye == session_.camera().eye;
    }

    void step() {
        if (!app_.step()) fail("the window was closed before the measurement ended");
        if (const std::string error = session_.error(); !error.empty()) fail("{}", error);
        if (!session_.gpu_fault.empty()) fail_device("{}", session_.gpu_fault);
    }

    void draw_one() {
        app_.invalidate();
        step();
    }

    void run_until(const std::function<bool()>& is_done) {
        while (!is_done()) step();
    }

    void settle() {
        draw_one();
        run_until([this] { return app_.is_idle(); });
    }

    App& app_;
    SceneSession& session_;
    std::vector<FrameTimes> frame_times_;
};

}  // namespace
}  // namespace viewer

nlohmann::ordered_json measure_viewer(Workspace& workspace, const ViewerOptions& options,
                                      int frames) {
    if (!options.request.rays.empty()) fail("--measure turns the camera, and so can't take --rays");
    viewer::App& app = viewer::App::open(workspace, options);
    viewer::Measurement measurement(app);
    const viewer::Picture& picture = app.session.picture();
    const Region shown = viewer::panes_of(app.session, app.ui).at(0).shown.place;
    nlohmann::ordered_json figures;
    figures["device"] = device_name(picture.shot.setup->device->kind());
    figures["renderer"] = app.window->renderer();
    figures["zero_copy"] = app.session.as<viewer::SceneSession>()->canvas.reason_for_copy().empty();
    figures["triangles"] = picture.shot.job.model->mesh().faces.size();
    figures["size"] = {picture.shot.job.size.width, picture.shot.job.size.height};
    figures["nan"] = picture.counts.nan;
    figures["shown_size"] = {shown.width, shown.height};
    measurement.orbit_for(frames, figures);
    measurement.stand_idle(figures);
    measurement.switch_variant(figures);

    const TemporaryFolder folder;
    measurement.save_kernel(folder.path() / "measure.cu", figures);
    measurement.orbit_while_busy(figures);
    app.on_frame = nullptr;
    return figures;
}

}  // namespace nancast
