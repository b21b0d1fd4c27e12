#pragma once

#include "viewer/scene/analyser.h"
#include "viewer/scene/loader.h"
#include "viewer/session.h"

namespace nancast::viewer {

/// A variant's last finished picture.
struct VariantResult {
    Shot shot;
    double milliseconds;
    Counts counts;
    bool is_analysed = false;  ///< Else its hidden pixels are unknown.
};

/// A mesh and a kernel, which the ray caster renders as the camera moves.
class SceneSession final : public Session {
public:
    SceneSession(Workspace& in, const ViewerOptions& options);

    const Pictures& pictures() const override { return canvas.pictures(); }
    std::string title() const override;
    std::string error() const override;
    void reload() override { loader.reload(); }
    double seconds_to_wait() const override { return loader.seconds_to_wait(); }
    const Analysis* last_analysis() const override { return &analyser.last(); }
    const Analysis* current_analysis() const override;
    bool can_search_switches() const override;
    void search_switches() override;

    /// A mesh, a kernel or rays, by its extension.
    void open_file(const Path& file) override;
    void open_mesh(const Path& file);  ///< Empty for the demo scene.
    void open_example(const std::string& name);

    /// Loads the wanted request with one field changed, and keeps the camera and the settings.
    template <class Field>
    void change(Field Request::*field, const std::type_identity_t<Field>& value) {
        Request request = loader.wanted();
        request.*field = value;
        open(std::move(request), false);
    }

    void use_device(std::optional<DeviceKind> kind);

    /// In the mesh's own coordinates. Only once a scene has been loaded.
    Camera camera() const { return camera_for(*scene_->job.model); }
    void set_camera(const Camera& camera);
    void frame_mesh();
    void reset_camera();
    bool has_camera() const { return scene_ && !scene_->job.rays; }

    Size picture_size() const;
    /// Whether a kernel failed before a side's picture was finished.
    bool has_stopped() const { return canvas.failure(0) || canvas.failure(1); }

    /// The one in which the selected pixel was last explained; empty if it has not been.
    Shot selected_shot() const { return selection && !selection->is_new ? explained_ : Shot{}; }

    /// The request for which `render` gives a shot's picture.
    Request request_for(const Shot& shot) const;

    /// The request with which a restarted viewer shows what this one should.
    Request request_to_resume() const;

    Workspace& workspace;
    std::vector<VariantResult> results;
    std::string gpu_fault;  ///< Once set, the emulator stands in for the GPU.

    Loader loader;
    Canvas canvas;
    Analyser analyser;

private:
    bool advance(double patience) override;
    bool is_working() const override;
    std::string work() const override;
    void lose_gpu(const Error& error) override;

    void open(Request request, bool is_new_scene);
    void take_scene(const Setup& setup, bool is_new_scene);
    void take_result(const Picture& picture);
    void take_analysis(const Analysis& analysis);
    Camera camera_for(const Model& model) const;
    Shot shot_for(size_t side);
    void gather_samples();
    void update_selection();

    std::optional<Request> first_request_;  ///< Opened once the viewport is known.
    std::optional<Setup> scene_;
    Camera camera_;  ///< In the file's coordinates, which outlast a reload.
    std::optional<DeviceKind> device_;
    std::array<std::shared_ptr<const Setup>, side_count> setups_;

    Shot resting_;  ///< The view for which `samples_` are wanted.
    Stopwatch rested_;
    U32 samples_ = 1;

    Shot explained_, searched_;
    std::optional<Variant> explained_against_;
};

}  // namespace nancast::viewer
