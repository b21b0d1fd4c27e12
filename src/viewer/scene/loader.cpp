#include "viewer/scene/loader.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"
#include "compile/includes.h"
#include "raycast/values/binding.h"

namespace nancast::viewer {
namespace {

std::shared_ptr<const Setup> prepared(Workspace& workspace, Request request, Job job,
                                      const Variant& variant) {
    request.variant = job.variant = variant;
    // The user may change the view at any time, so it must not affect which device is chosen.
    job.show = Show::shaded;
    Device& device = workspace.device_for(request, job);
    device.prepare(job);
    if (job.values) bind_values(job);
    const Stage stage = device.kind() == DeviceKind::gpu ? Stage::cubin : Stage::ptx;
    auto compiled = job.kernel ? compile_kernel(job, Entry::plain, stage) : nullptr;
    return std::make_shared<const Setup>(
        Setup{std::move(request), std::move(job), &device, std::move(compiled)});
}

std::vector<Path> files_of(const Request& request, const Job* job) {
    std::vector<Path> files{request.mesh, request.kernel, request.rays};
    const auto add = [&](const auto& more) { std::ranges::copy(more, std::back_inserter(files)); };
    if (job != nullptr) add(job->model->mesh().files);
    if (job != nullptr && job->kernel) add(find_includes(*job->kernel).files);
    for (const std::string& value : request.values) files.push_back(parse_given_value(value).file);
    std::erase(files, Path());
    return files;
}

}  // namespace

Loader::Loader(Workspace& workspace, Loaded loaded, const Worker::Hooks& hooks)
    : workspace_(workspace),
      loaded_(std::move(loaded)),
      worker_(hooks),
      ahead_({nullptr, hooks.gpu_lost}) {}

void Loader::open(Request request, bool is_new_scene) {
    wanted_ = std::move(request);
    is_new_scene_ = is_new_scene_ || is_new_scene;
    must_read_ = true;
    worker_.cancel();
}

void Loader::update(const std::vector<Variant>& needed, bool time_to_spare) {
    ahead_.collect();
    if (files_.poll()) must_read_ = true;
    // What failed under one variant may compile under another.
    if (!error_.empty() && needed.front() != read_with_) must_read_ = true;
    if (worker_.busy()) return;
    is_reading_ = must_read_;
    if (must_read_) return start_reading(needed.front());
    if (!good_) return;
    for (const Variant& variant : needed) {
        if (!attempts_.contains(variant_name(variant))) return start_preparing(worker_, variant);
    }
    const bool has_cores_to_spare = thread_count() >= 4;
    if (time_to_spare && has_cores_to_spare && !ahead_.busy()) {
        if (const auto next = untried_neighbour(needed.front())) start_preparing(ahead_, *next);
    }
}

void Loader::start_reading(const Variant& variant) {
    must_read_ = false;
    read_with_ = variant;
    const auto work = [this, request = wanted_, variant](const auto&) -> Worker::Finish {
        const FileWatch::Moment started = FileWatch::now();
        std::optional<Job> job;
        std::shared_ptr<const Setup> setup;
        std::optional<Error> failure;
        try {
            job = workspace_.job_for(request);
            setup = prepared(workspace_, request, *job, variant);
        } catch (const Error& error) {
            failure = error;
        }
        const std::vector<Path> files = files_of(request, job ? &*job : nullptr);
        return [=, this, was_read = job.has_value()] {
            if (setup) accept(setup);
            if (failure) reject(*failure, was_read);
            if (!has_given_up_) files_.watch(files, started);
        };
    };
    worker_.start(work, [this](const Error& error) { reject(error, false); });
}

void Loader::accept(const std::shared_ptr<const Setup>& setup) {
    good_ = setup;
    error_.clear();
    has_given_up_ = false;
    attempts_ = {{variant_name(setup->job.variant), {setup, ""}}};
    ahead_.cancel();
    loaded_(*setup, std::exchange(is_new_scene_, false));
}

void Loader::reject(const Error& error, bool was_read) {
    if (error.kind() == ErrorKind::device_lost) return worker_.check_gpu(error);
    error_ = error.what();
    // A kernel that won't compile stays wanted, since the user is about to edit it. A new mesh that
    // can't be read is dropped, or every later reload would fail on it.
    has_given_up_ = !was_read && good_ &&
                    (wanted_.mesh != good_->request.mesh || wanted_.rays != good_->request.rays);
    if (has_given_up_) {
        wanted_ = good_->request;
        is_new_scene_ = false;
    }
}

void Loader::start_preparing(Worker& worker, const Variant& variant) {
    const std::string name = variant_name(variant);
    worker.start(
        [this, base = good_, variant, name](const auto&) -> Worker::Finish {
            const Attempt attempt{prepared(workspace_, base->request, base->job, variant), ""};
            return [=, this] { attempts_.emplace(name, attempt); };
        },
        [this, name](const Error& error) {
            attempts_.emplace(name, Attempt{nullptr, error.what()});
        });
}

std::optional<Variant> Loader::untried_neighbour(const Variant& variant) const {
    const std::shared_ptr<const Setup> current = setup(variant);
    if (!current || current->device->kind() == DeviceKind::cpu) return std::nullopt;
    std::vector<Variant> neighbours;
    for (const Preset& preset : presets()) neighbours.push_back(preset.variant);
    for (const Switch& each : switches()) {
        for (const Variant& flip : each.flips_of(variant)) neighbours.push_back(flip);
    }
    for (const Variant& neighbour : neighbours) {
        // Literal params are compiled anew for each view, and a -G build holds up the others.
        if (neighbour.params == ParamPassing::literal || neighbour.debug) continue;
        if (!attempts_.contains(variant_name(neighbour))) return neighbour;
    }
    return std::nullopt;
}

std::shared_ptr<const Setup> Loader::setup(const Variant& variant) const {
    const auto found = attempts_.find(variant_name(variant));
    return found == attempts_.end() ? nullptr : found->second.setup;
}

std::string Loader::error(const Variant& variant) const {
    const auto found = attempts_.find(variant_name(variant));
    return !error_.empty() || found == attempts_.end() ? error_ : found->second.error;
}

}  // namespace nancast::viewer
