#include "viewer/inspector.h"

#include "base/text.h"
#include "viewer/survey.h"

namespace nancast::viewer {
namespace {

void add_source(Inspected& inspected, const CodeLine& place) {
    if (place.line == 0 || inspected.sources.contains(place.file)) return;
    const Job& job = inspected.shot.job;
    const std::optional<std::string> text = kernel_source(job, Entry::plain).text_of(place.file);
    std::vector<std::string>& lines = inspected.sources[place.file];
    if (!text) return;
    for (std::string_view line : split(*text, '\n')) {
        if (line.ends_with('\r')) line.remove_suffix(1);
        lines.emplace_back(line);
    }
}

void add_sources(Inspected& inspected) {
    const auto add_links = [&](const std::vector<Link>& links) {
        for (const Link& link : links) {
            for (const CodeLine& place : link.stack) add_source(inspected, place);
        }
    };
    for (const Finding& finding : inspected.explanation.findings) {
        // A mesh file may be of any size, and its one line is in the finding already.
        if (!finding.input) add_source(inspected, finding.where);
        add_links(finding.chain);
    }
    if (inspected.explanation.story) add_links(inspected.explanation.story->values);
}

}  // namespace

int Inspected::triangle() const {
    for (const Finding& finding : explanation.findings) {
        if (finding.primitive.number != no_triangle) return int(finding.primitive.number);
    }
    return facts().triangle;
}

PixelFacts Inspected::facts() const {
    const std::optional<PixelStory>& story = explanation.story;
    return story ? pixel_facts(shot.job, story->pixel, story->written, story->outputs)
                 : PixelFacts{};
}

Inspector::Inspector(const DeviceFactory& make_device, Events events,
                     const std::function<void()>& wake)
    : workspace_(make_device), events_(std::move(events)), worker_(wake) {}

void Inspector::explain(const Shot& shot, PixelPosition pixel,
                        const std::optional<Variant>& against) {
    question_.shot = shot;
    question_.pixel = pixel;
    against_ = against;
    ++asked_;
}

void Inspector::forget() {
    answered_ = ++asked_;
    inspected_.reset();
}

void Inspector::update() {
    if (worker_.busy()) return;
    if (!errands_.empty()) {
        start_errand();
    } else if (is_explaining()) {
        start_explaining();
    }
}

void Inspector::start_errand() {
    on_errand_ = true;
    const auto finish = [this](const std::string& message, bool is_error) {
        on_errand_ = false;
        events_.done(message, is_error);
    };
    worker_.start(
        [this, finish, errand = errands_.front()]() -> Worker::Finish {
            return [finish, message = errand(workspace_)] { finish(message, false); };
        },
        [this, finish](const Error& error) {
            finish(error.what(), true);
            if (error.kind() == ErrorKind::device_lost) events_.gpu_lost(error);
        });
    errands_.pop_front();
}

void Inspector::start_explaining() {
    const auto answer = std::make_shared<Inspected>(question_);
    const auto finish = [this, answer, number = asked_] {
        if (number != asked_) return;
        answered_ = number;
        inspected_ = std::move(*answer);
    };
    worker_.start(
        [this, answer, against = against_, finish]() -> Worker::Finish {
            const auto [device, job] = diagnosis_of(workspace_, answer->shot);
            answer->explanation = explain_pixel(device, job, answer->pixel);
            if (against)
                answer->explanation.divergence =
                    find_divergence(device, job, answer->pixel, *against);
            add_sources(*answer);
            return finish;
        },
        [this, answer, finish](const Error& error) {
            answer->error = error.what();
            finish();
            if (error.kind() == ErrorKind::device_lost) events_.gpu_lost(error);
        });
}

}  // namespace nancast::viewer
