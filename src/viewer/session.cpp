#include "viewer/session.h"

#include <algorithm>
#include <utility>

#include "raydebug/frames.h"
#include "viewer/gl/window.h"

namespace nancast::viewer {

Session::Session(const ViewerOptions& options)
    : switch_search(hooks()), statistician_(hooks()), explainer_(hooks()), saver_(hooks()) {
    controls.variant = options.request.variant;
    controls.against = options.against;
    controls.show = options.request.show;
    controls.highlight = options.request.highlight;
    controls.exposure = options.exposure;
    if (options.pixel) select(*options.pixel);
}

Worker::Hooks Session::hooks() {
    return {glfwPostEmptyEvent, [this](const Error& error) { lose_gpu(error); }};
}

bool Session::update(double patience) {
    const bool was_busy = busy();
    bool has_news = false;
    for (Worker* worker : {&explainer_, &switch_search, &saver_}) has_news |= worker->collect();
    has_news |= advance(patience);
    if (controls.channel > picture().last_channel()) controls.channel = Channel::all;
    const bool needs_statistics = controls.shows_statistics || controls.show_negative ||
                                  controls.show_outliers || controls.wants_fitted_range;
    has_news |= statistician_.update(pictures(), needs_statistics, controls.channel,
                                     controls.outlier_factor);
    if (statistician_.is_current() && std::exchange(controls.wants_fitted_range, false)) {
        controls.low = statistician_.last(0).low;
        controls.high = statistician_.last(0).high;
        controls.exposure = 0;
        has_news = true;
    }
    start_next_save();
    return has_news || busy() != was_busy;
}

bool Session::busy() const {
    return is_working() || is_explaining() || switch_search.busy() || is_saving() ||
           statistician_.busy();
}

std::string Session::activity() const {
    if (switch_search.busy()) return "Flipping switches…";
    if (is_saving()) return "Working…";
    return is_explaining() ? "Explaining…" : work();
}

Blend Session::blend() const {
    if (!is_comparing()) return Blend::single;
    return picture(0).size() == picture(1).size() ? controls.blend : Blend::beside;
}

size_t Session::front_side() const {
    return is_comparing() && blend() == Blend::single && controls.flipped;
}

Tone Session::tone(size_t side) const {
    const Picture& shown = picture(side);
    // A debug view's colours have a legend, which exposure would make untrue.
    const bool is_debug_view = shown.shot && shown.shot.job.show != Show::shaded;
    Tone tone{controls.channel};
    if (!is_debug_view) {
        tone.low = controls.low;
        tone.gain = std::exp2(controls.exposure) / (controls.high - controls.low);
    }
    tone.encodes_srgb = !is_debug_view && controls.srgb.value_or(shown.is_linear_light);
    tone.marks_nan = controls.highlight;
    tone.marks_negative = controls.show_negative;
    if (controls.show_outliers) tone.outlier_above = statistician_.last(side).outlier_above;
    return tone;
}

void Session::show_marks(const Image<Rgba8>& marks) {
    if (!marks.pixels.empty()) marks_.write(marks.size, marks.pixels.data());
}

const Texture* Session::overlay() const {
    const Analysis* analysis = current_analysis();
    const bool has_marks = analysis != nullptr && analysis->marks.size == picture().size();
    return has_marks && controls.needs_marks() ? &marks_ : nullptr;
}

std::vector<Spot> Session::spots(size_t side) const {
    const Analysis* analysis = side == 0 ? current_analysis() : nullptr;
    std::vector<Spot> all =
        analysis == nullptr || analysis->hidden_spots.empty()   ? picture(side).spots
        : controls.show_hidden || controls.show == Show::origin ? analysis->hidden_spots
                                                                : analysis->spots;
    const auto add = [&](bool is_shown, const std::vector<Spot>& more) {
        if (!is_shown || !statistician_.is_current()) return;
        const auto middle = all.insert(all.end(), more.begin(), more.end());
        std::ranges::inplace_merge(all, middle, {}, [](const Spot& spot) {
            return std::pair(spot.first.y, spot.first.x);
        });
    };
    add(controls.show_negative, statistician_.last(side).negative_spots);
    add(controls.show_outliers, statistician_.last(side).outlier_spots);
    return all;
}

void Session::select_finding(const Finding& finding) {
    if (!finding.pixel) return;
    select(position_of(*finding.pixel));
    controls.zoom.centre_on(selection->pixel, picture().size());
    if (finding.hidden && !is_of_precision(finding.cause)) controls.show_hidden = true;
}

void Session::explain_selection(const Shot& shot, const std::function<void(Inspected&)>& fill) {
    selection->is_new = false;
    const auto answer = std::make_shared<Inspected>(Inspected{shot, selection->pixel});
    explainer_.start(
        [this, answer, fill](const auto&) -> Worker::Finish {
            fill(*answer);
            return [this, answer] { inspected = std::move(*answer); };
        },
        [this, answer](const Error& error) {
            answer->error = error.what();
            inspected = std::move(*answer);
        });
}

void Session::deselect() {
    selection.reset();
    explainer_.cancel();
    inspected.reset();
}

void Session::select_next_spot(bool backward) {
    const std::vector<Spot> all = spots();
    if (all.empty()) return tell("This picture has no bad pixel.");
    const auto order = [](PixelPosition pixel) { return std::pair(pixel.y, pixel.x); };
    const auto spot_order = [&](const Spot& spot) { return order(spot.first); };
    const auto from = order(selection ? selection->pixel : PixelPosition{-1, -1});
    const auto next = backward
                          ? std::ranges::lower_bound(all, from, {}, spot_order) - all.begin() - 1
                          : std::ranges::upper_bound(all, from, {}, spot_order) - all.begin();
    select(all[size_t(next + std::ssize(all)) % all.size()].first);
    controls.zoom.centre_on(selection->pixel, picture().size());
}

void Session::start_next_save() {
    if (saver_.busy() || saves_.empty()) return;
    saver_.start(
        [this, write = std::move(saves_.front())](const auto&) -> Worker::Finish {
            return [this, message = write()] { tell(message); };
        },
        [this](const Error& error) { tell(error.what(), true); });
    saves_.pop_front();
}

void Session::finish() {
    while (is_saving()) {
        start_next_save();
        saver_.collect(100);
    }
}

void Session::tell(std::string text, bool is_error) {
    notice = {std::move(text), is_error, {}};
}

}  // namespace nancast::viewer
