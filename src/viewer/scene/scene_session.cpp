#include "viewer/scene/scene_session.h"

#include <algorithm>
#include <utility>

#include "raydebug/compare.h"

namespace nancast::viewer {

SceneSession::SceneSession(Workspace& in, const ViewerOptions& options)
    : Session(options),
      workspace(in),
      loader(in, std::bind_front(&SceneSession::take_scene, this), hooks()),
      canvas(std::bind_front(&SceneSession::take_result, this), hooks()),
      analyser(in, std::bind_front(&SceneSession::take_analysis, this), hooks()),
      first_request_(options.request),
      device_(options.request.device) {
    controls.size = options.request.size;
}

bool SceneSession::advance(double patience) {
    if (first_request_ && viewport.area() > 0)
        open(*std::exchange(first_request_, std::nullopt), true);
    const bool was_busy = busy();
    bool has_news = false;
    for (Worker* worker : {&loader.worker(), &canvas.worker(), &analyser.worker()})
        has_news |= worker->collect();

    std::vector<Variant> needed{controls.variant};
    if (controls.against) needed.push_back(*controls.against);
    loader.update(needed, !was_busy);
    gather_samples();
    const Stopwatch waited;
    while (true) {
        canvas.update({shot_for(0), shot_for(1)});
        if (!canvas.is_quick() || !canvas.worker().collect(patience - waited.milliseconds())) break;
        has_news = true;
    }
    analyser.update(canvas);
    update_selection();
    return has_news;
}

bool SceneSession::is_working() const {
    const bool gathers = resting_ && samples_ < controls.samples && error().empty();
    return first_request_ || loader.busy() || canvas.busy() || analyser.busy() || gathers;
}

std::string SceneSession::work() const {
    if (loader.busy()) return loader.is_reading() ? "Loading…" : "Compiling…";
    if (canvas.busy() && !canvas.is_quick()) {
        if (samples_ > 1)
            return fmt::format("Gathering {} of {} samples…", samples_, controls.samples);
        const Layer& layer = picture(picture().finished() ? 1 : 0).layer;
        return fmt::format("Refining… {}%", 100 * layer.rows / layer.size().height);
    }
    return analyser.is_watching() ? "Looking for origins…" : "";
}

std::string SceneSession::title() const {
    const Request& request = loader.wanted();
    std::string title;
    for (const Path& part : {request.kernel, request.mesh, Path(request.example)}) {
        if (!part.empty()) title += part.filename().string() + " - ";
    }
    return title + "nancast";
}

/// Doubles the samples each time that the picture is finished. A sample's ray doesn't depend on
/// their number, so a pixel that one has made bad stays bad.
void SceneSession::gather_samples() {
    constexpr double milliseconds_to_rest = 60;
    const Shot wanted = shot_for(0);
    if (!wanted.has_same_view(resting_) || samples_ > controls.samples) {
        resting_ = wanted;
        rested_.lap();
        samples_ = 1;
        return;
    }
    if (canvas.busy() || picture().shot != wanted || !picture().finished()) return;
    const bool has_first_trouble = (flags_of(picture().counts) & flag::trouble) != 0 &&
                                   (!analyser.last().shot.has_same_view(wanted) ||
                                    (flags_of(analyser.last().counts) & flag::trouble) == 0) &&
                                   analyser.last().shot != wanted;
    // The first bad sample is explained before any more are gathered.
    if (!has_first_trouble && rested_.milliseconds() > milliseconds_to_rest)
        samples_ = std::min(2 * samples_, controls.samples);
}

/// Until its own variant is ready, a side goes on with the last one that was.
Shot SceneSession::shot_for(size_t side) {
    const std::optional<Variant> variant = side == 0 ? controls.variant : controls.against;
    if (!variant || !scene_) return {};
    if (auto ready = loader.setup(*variant)) setups_[side] = std::move(ready);
    const auto& setup = setups_[side];
    if (!setup) return {};
    // A lost GPU's last picture stays until the emulator has one.
    if (!gpu_fault.empty() && setup->device->kind() == DeviceKind::gpu) return canvas.attempt(side);
    Job job = setup->job;
    if (!job.rays) job.size = picture_size();
    job.camera = camera_for(*job.model);
    job.params = controls.params;
    job.show = controls.show;
    job.ao = controls.ao;
    job.samples = samples_;
    job.tolerance =
        controls.show == Show::error ? std::optional(setup->request.tolerance) : std::nullopt;
    return {setup, std::move(job)};
}

/// A selected pixel is explained anew for as long as its ray stays the same.
void SceneSession::update_selection() {
    if (!selection) return;
    if (!controls.against) selection->side = 0;
    const Shot& shot = canvas.attempt(selection->side);
    const Shot& other = canvas.attempt(1 - selection->side);
    const auto against = other ? std::optional(other.variant()) : std::nullopt;
    const Shot last = selected_shot();
    if (!shot || (shot == last && against == explained_against_)) return;
    if (last && !same_rays(last.job, shot.job)) return;
    explained_ = shot;
    explained_against_ = against;
    explain_selection(
        shot, [this, against](Inspected& answer) { explain_into(answer, workspace, against); });
}

bool SceneSession::can_search_switches() const {
    const Shot& shot = picture().shot;
    return shot && (shot.job.kernel || !analyser.last().diagnosis.findings.empty()) &&
           !(switch_effects && same_scene(searched_.job, shot.job));
}

void SceneSession::search_switches() {
    const Shot shot = picture().shot;
    const auto take = [this, shot](const SwitchEffects& effects) {
        searched_ = shot;
        switch_effects = effects;
    };
    switch_search.start(
        [this, shot, take](const std::stop_token& stop) -> Worker::Finish {
            const auto [device, job] = diagnosis_of(workspace, shot);
            const auto found = compare_frames(device, job, {}, {.abandon = stop});
            return std::bind_front(
                take, SwitchEffects{shot.variant(), found.responsible(), found.changes_values()});
        },
        [shot, take](const Error& error) {
            take({shot.variant(), {}, {}, error.what()});
        });
}

void SceneSession::take_result(const Picture& finished) {
    const VariantResult result{finished.shot, finished.milliseconds, finished.counts};
    const auto known =
        std::ranges::find(results, result.shot.job.variant,
                          [](const VariantResult& each) { return each.shot.job.variant; });
    if (known != results.end()) {
        *known = result;
        return;
    }
    constexpr size_t most_results = 12;
    if (results.size() == most_results) results.erase(results.begin());
    results.push_back(result);
}

void SceneSession::take_analysis(const Analysis& analysis) {
    show_marks(analysis.marks);
    for (VariantResult& result : results) {
        if (result.shot != analysis.shot || !analysis.error.empty()) continue;
        result.counts.hidden = analysis.counts.hidden;
        result.is_analysed = true;
    }
}

void SceneSession::lose_gpu(const Error& error) {
    if (!gpu_fault.empty()) return;
    gpu_fault = error.what();
    open(loader.wanted(), false);
}

const Analysis* SceneSession::current_analysis() const {
    const Analysis& analysis = analyser.last();
    return analysis.shot && analysis.shot == canvas.attempt(0) ? &analysis : nullptr;
}

std::string SceneSession::error() const {
    for (const Variant& variant : {controls.variant, controls.against.value_or(controls.variant)}) {
        if (std::string message = loader.error(variant); !message.empty()) return message;
    }
    for (const std::optional<Error>& failure : {canvas.failure(0), canvas.failure(1)}) {
        if (failure && failure->kind() != ErrorKind::device_lost) return failure->what();
    }
    return "";
}

}  // namespace nancast::viewer
