#include "viewer/session.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "render/examples.h"
#include "viewer/orbit.h"

namespace nancast::viewer {
namespace {

constexpr size_t most_trials = 12;

Camera shifted(Camera camera, Vec3d offset) {
    camera.eye += offset;
    camera.target += offset;
    return camera;
}

}  // namespace

Session::Session(Workspace& workspace, const DeviceFactory& make_device,
                 const ViewerOptions& options, const std::function<void()>& wake)
    : loader(
          workspace,
          {std::bind_front(&Session::take_scene, this), std::bind_front(&Session::lose_gpu, this)},
          wake),
      canvas(
          {std::bind_front(&Session::take_trial, this), std::bind_front(&Session::lose_gpu, this)},
          wake),
      surveyor(
          make_device,
          {std::bind_front(&Session::take_survey, this), std::bind_front(&Session::lose_gpu, this)},
          wake),
      inspector(make_device,
                {std::bind_front(&Session::tell, this), std::bind_front(&Session::lose_gpu, this)},
                wake),
      first_request_(options.request),
      device_(options.request.device) {
    controls.variant = options.request.variant;
    controls.against = options.against;
    controls.size = options.request.size;
    controls.show = options.request.show;
    controls.highlight = options.request.highlight;
    controls.exposure = options.exposure;
    if (options.pixel) select(*options.pixel);
}

bool Session::update(double patience) {
    if (first_request_ && viewport.area() > 0)
        open(*std::exchange(first_request_, std::nullopt), true);
    const bool was_busy = busy();
    bool has_news = false;
    for (Worker* worker :
         {&loader.worker(), &canvas.worker(), &surveyor.worker(), &inspector.worker()}) {
        has_news |= worker->collect();
    }

    std::vector<Variant> needed{controls.variant};
    if (controls.against) needed.push_back(*controls.against);
    loader.update(needed, !was_busy);
    const Stopwatch waited;
    while (true) {
        canvas.update({shot_for(0), shot_for(1)});
        if (!canvas.is_quick() || !canvas.worker().collect(patience - waited.milliseconds())) break;
        has_news = true;
    }
    update_survey();
    update_selection();
    inspector.update();
    return has_news || busy() != was_busy;
}

bool Session::busy() const {
    return first_request_ || loader.busy() || canvas.busy() || surveyor.busy() || inspector.busy();
}

/// Until its own variant is ready, a side goes on with the last one that was.
Shot Session::shot_for(size_t side) {
    const std::optional<Variant> variant = side == 0 ? controls.variant : controls.against;
    if (!variant || !scene_) return {};
    if (auto ready = loader.setup(*variant)) setups_[side] = std::move(ready);
    const auto& setup = setups_[side];
    if (!setup || (!gpu_fault.empty() && setup->device->kind() == DeviceKind::gpu)) return {};
    Job job = setup->job;
    if (!job.rays) job.size = picture_size();
    job.camera = shifted(camera_, -job.model->mesh().origin);
    job.params = controls.params;
    job.show = controls.show;
    job.ao = controls.ao;
    return {setup, std::move(job)};
}

void Session::update_survey() {
    using Need = Surveyor::Need;
    const Shot& shot = canvas.attempt(0);
    const Picture& shown = picture();
    Need need = Need::not_yet;
    if (const auto& failure = canvas.failure(0)) {
        if (failure->kind() == ErrorKind::device) need = Need::find_fault;
    } else if (shown.finished() && shown.shot == shot) {
        const bool is_suspect = shot.job.kernel || (shown.counts.flags() & flag::trouble) != 0;
        need = is_suspect ? Need::watch : Need::nothing;
    }
    surveyor.update(shot, need);
}

/// A selected pixel is explained anew for as long as its ray stays the same.
void Session::update_selection() {
    if (!selection) return;
    if (!controls.against) selection->side = 0;
    const Shot& shot = canvas.attempt(selection->side);
    const Shot& other = canvas.attempt(1 - selection->side);
    const auto against = other ? std::optional(other.variant()) : std::nullopt;
    if (!shot || (shot == selection->shot && against == selection->against)) return;
    if (selection->shot && !same_rays(selection->shot.job, shot.job)) return;
    selection->shot = shot;
    selection->against = against;
    inspector.explain(shot, selection->pixel, against);
}

void Session::select(PixelPosition pixel, size_t side) {
    selection = {pixel, side, {}, std::nullopt};
}

void Session::deselect() {
    selection.reset();
    inspector.forget();
}

void Session::select_next_spot(bool backward) {
    const std::vector<Spot>& all = spots();
    if (all.empty()) return tell("This picture has no bad pixel.");
    const auto order = [](PixelPosition pixel) { return std::pair(pixel.y, pixel.x); };
    const auto spot_order = [&](const Spot& spot) { return order(spot.first); };
    const auto from = order(selection ? selection->pixel : PixelPosition{-1, -1});
    const auto next = backward
                          ? std::ranges::lower_bound(all, from, {}, spot_order) - all.begin() - 1
                          : std::ranges::upper_bound(all, from, {}, spot_order) - all.begin();
    select(all[size_t(next + std::ssize(all)) % all.size()].first);
}

void Session::take_scene(const Setup& setup, bool is_new_scene) {
    scene_ = setup;
    if (!is_new_scene) return;
    reset_camera();
    controls.params = setup.job.params;
    controls.ao = setup.job.ao;
    trials.clear();
    setups_ = {};
    if (selection && selection->shot) deselect();
}

void Session::take_trial(const Picture& finished) {
    const Trial trial{finished.shot, finished.milliseconds, finished.counts};
    const auto known = std::ranges::find(trials, trial.shot.job.variant,
                                         [](const Trial& each) { return each.shot.job.variant; });
    if (known != trials.end()) {
        *known = trial;
        return;
    }
    if (trials.size() == most_trials) trials.erase(trials.begin());
    trials.push_back(trial);
}

void Session::take_survey(const Survey& survey) {
    for (Trial& trial : trials) {
        if (trial.shot != survey.shot || !survey.error.empty()) continue;
        trial.counts.hidden = survey.counts.hidden;
        trial.is_surveyed = true;
    }
}

void Session::lose_gpu(const Error& error) {
    if (!gpu_fault.empty()) return;
    gpu_fault = error.what();
    open(loader.wanted(), false);
}

void Session::open(Request request, bool is_new_scene) {
    request.device =
        gpu_fault.empty() || device_ == DeviceKind::cpu ? device_ : DeviceKind::emulator;
    request.size = request.rays.empty() ? std::optional(picture_size()) : std::nullopt;
    loader.open(std::move(request), is_new_scene);
}

void Session::open_file(const Path& file) {
    const std::string extension = extension_of(file);
    if (extension == ".cu" || extension == ".cuh") return open_kernel(file);
    if (extension != ".npy") return open_mesh(file);
    Request request = loader.wanted();
    request.rays = file;
    open(std::move(request), false);
}

void Session::open_mesh(const Path& file) {
    Request request = loader.wanted();
    request.mesh = file;
    request.example.clear();
    request.rays.clear();
    request.camera = {};
    request.ao = controls.ao;
    for (int i = 0; i < param_count; ++i) request.params[i] = controls.params[size_t(i)];
    open(std::move(request), true);
}

void Session::open_kernel(const Path& file) {
    Request request = loader.wanted();
    request.kernel = file;
    open(std::move(request), false);
}

void Session::open_example(const std::string& name) {
    Request request;
    request.example = name;
    request.arch = loader.wanted().arch;
    request.timeout = loader.wanted().timeout;
    open(std::move(request), true);
}

void Session::open_twin(const std::string& name) {
    Request request = loader.wanted();
    request.example = name;
    open(std::move(request), false);
}

void Session::use_device(std::optional<DeviceKind> kind) {
    device_ = kind;
    open(loader.wanted(), false);
}

Camera Session::camera() const {
    return shifted(camera_, -scene_->job.model->mesh().origin);
}

void Session::set_camera(const Camera& camera) {
    camera_ = shifted(camera, scene_->job.model->mesh().origin);
}

void Session::frame_mesh() {
    const Box& bounds = scene_->job.model->bounds();
    const double radius = math::length(Vec3d(bounds.max) - Vec3d(bounds.min)) / 2;
    const Size size = picture_size();
    set_camera(
        frame_sphere(camera(), Vec3d(bounds.center()), radius, double(size.width) / size.height));
}

Size Session::picture_size() const {
    return controls.size.value_or(Size{std::max(1, viewport.width / controls.pixel_size),
                                       std::max(1, viewport.height / controls.pixel_size)});
}

bool Session::is_comparing() const {
    return controls.against && picture(1).shot &&
           picture(1).layer.size() == picture(0).layer.size();
}

Request Session::request_for(const Shot& shot) const {
    const Job& job = shot.job;
    Request request = shot.setup->request;
    request.device = device_;
    request.size.reset();
    request.camera = {};
    if (!job.rays) {
        // Only the camera that the session holds is sure to give the job's back, bit for bit.
        const Vec3d origin = job.model->mesh().origin;
        const bool is_current = shifted(camera_, -origin).eye == job.camera.eye &&
                                shifted(camera_, -origin).target == job.camera.target;
        const Camera camera = is_current ? camera_ : shifted(job.camera, origin);
        request.size = job.size;
        request.camera = {camera.eye, camera.target, camera.up, camera.fov};
    }
    request.params.clear();
    const Request defaults = with_example(request);
    for (int i = 0; i < param_count; ++i) {
        const float value = job.params[size_t(i)];
        if (std::bit_cast<U32>(value) != 0 || defaults.params.contains(i))
            request.params[i] = value;
    }
    request.show = job.show;
    request.ao = job.ao > 0 ? std::optional(job.ao) : std::nullopt;
    request.highlight = controls.highlight;
    return request;
}

Request Session::request_to_resume() const {
    const Shot& shot = canvas.attempt(0);
    Request request = shot ? request_for(shot) : loader.wanted();
    request.kernel = loader.wanted().kernel;
    request.variant = controls.variant;
    request.size = controls.size;
    request.device = device_;
    return request;
}

const Survey* Session::current_survey() const {
    const Survey& survey = surveyor.last();
    return survey.shot && survey.shot == canvas.attempt(0) ? &survey : nullptr;
}

const std::vector<Spot>& Session::spots() const {
    const Survey* survey = current_survey();
    if (survey == nullptr || survey->hidden_spots.empty()) return picture().spots;
    return controls.show_hidden || controls.show == Show::origin ? survey->hidden_spots
                                                                 : survey->spots;
}

std::string Session::error() const {
    for (const Variant& variant : {controls.variant, controls.against.value_or(controls.variant)}) {
        if (std::string message = loader.error(variant); !message.empty()) return message;
    }
    for (size_t side = 0; side < Canvas::sides; ++side) {
        const std::optional<Error>& failure = canvas.failure(side);
        if (failure && failure->kind() != ErrorKind::device_lost) return failure->what();
    }
    return "";
}

void Session::tell(std::string text, bool is_error) {
    notice = {std::move(text), is_error, {}};
}

}  // namespace nancast::viewer
