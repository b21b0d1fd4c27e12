// Which launch's picture stands for a program, and what its pixels have.
#include <algorithm>

#include "base/demangle.h"
#include "image/limits.h"
#include "programdebug/debugged_program.h"

namespace nancast::program {

std::optional<Picture> DebuggedProgram::last_picture(const PictureRequest& request, bool insists) {
    // A kernel's captured launches show whether it writes a picture.
    std::map<std::string, Picture> painters;
    const Journal& journal = analysis_->captures.run.journal;
    for (auto launch = journal.captures.rbegin(); launch != journal.captures.rend(); ++launch) {
        const std::shared_ptr<CaptureSubject> subject = analysis_->captures.subject(*launch);
        if (painters.contains(subject->capture->key)) continue;
        if (std::optional<Picture> picture = Picture::find(subject, request))
            painters.emplace(subject->capture->key, std::move(*picture));
    }
    if (painters.empty()) return std::nullopt;
    const auto last_launch = [&](const auto& painter) {
        return journal.kernels.at(painter.first).watched.last;
    };
    const auto last = std::ranges::max_element(painters, {}, [&](const auto& painter) {
        return std::pair(painter.second.format.channels >= 3, last_launch(painter));
    });
    const bool has_it = last->second.subject->capture->launch == last_launch(*last);
    if (has_it || !insists || run().end.kind == ChildEnd::Kind::interrupted) return last->second;
    return Picture::find(subject(last_launch(*last)), request).value_or(last->second);
}

std::optional<MarkedPicture> DebuggedProgram::picture(const PictureRequest& request, bool insists) {
    std::optional<Picture> found;
    if (asked_launch_ || !analysis_->findings.empty())
        found = Picture::find(subject(shown_launch()), request);
    if (!found && !asked_launch_ && (insists || !analysis_->findings.empty()))
        found = last_picture(request, insists);
    if (!found && !request.kernel.empty())
        fail("--buffer: no launch of {} was captured", request.kernel);
    if (!found && insists && (request.size || request.format))
        fail("no buffer that a launch writes fits that --size or --format; name one with --buffer");
    if (!found && insists) found = Picture::of_threads(subject(shown_launch()));
    if (!found || (!insists && found->size.area() > max_image_pixels)) return std::nullopt;
    return mark(*found);
}

MarkedPicture DebuggedProgram::mark(const Picture& picture) {
    const Size size = picture.size;
    if (size.area() > max_image_pixels) fail("{} is too large a picture", picture.description());
    MarkedPicture marked{picture, Image<Rgb>(size), Image<Symptom>(size), Image<uint16_t>(size)};
    std::vector<Finding>& findings = analysis_->findings;
    for (Finding& finding : findings) {
        finding.pixels = 0;
        finding.pixel.reset();
    }
    const SavedCapture& capture = *picture.subject->capture;
    const bool can_hold_nan = !picture.is_grid() && ptx::is_real(picture.format.type);
    for (size_t i = 0; i < size.area(); ++i) {
        const Point pixel{int(i % size_t(size.width)), int(i / size_t(size.width))};
        marked.colors.pixels[i] = picture.color(pixel);
        Symptom& symptom = marked.symptoms.pixels[i];
        for (const Number& channel :
             can_hold_nan ? picture.channels(pixel) : std::vector<Number>()) {
            if (channel.is_nan() || (channel.is_inf() && symptom == Symptom::none))
                symptom = channel.is_nan() ? Symptom::nan : Symptom::inf;
        }
        const std::optional<uint32_t> thread =
            findings.empty() || picture.is_before ? std::nullopt : picture.writer(pixel);
        for (const size_t index :
             thread ? analysis_->findings_of(capture, *thread) : std::vector<size_t>()) {
            Finding& finding = findings[index];
            // A thread may write many pixels, of which its NaN or its Inf is in only some.
            const bool is_value =
                finding.symptom == Symptom::nan || finding.symptom == Symptom::inf;
            if (can_hold_nan && is_value && symptom == Symptom::none) continue;
            // Bytes keep no trace of a NaN.
            if (!can_hold_nan &&
                (finding.symptom == Symptom::nan || finding.symptom == Symptom::hidden))
                symptom = Symptom::nan;
            if (!can_hold_nan && finding.symptom == Symptom::inf && symptom == Symptom::none)
                symptom = Symptom::inf;
            if (marked.origins.pixels[i] == 0)
                marked.origins.pixels[i] = static_cast<uint16_t>(index + 1);
            finding.pixels = finding.pixels.value_or(0) + 1;
            const Thread own = picture.subject->thread(*thread);
            const bool is_example =
                finding.thread && thread_position(own) == thread_position(*finding.thread);
            if (!finding.pixel || is_example) finding.pixel = pixel;
        }
    }
    return marked;
}

}  // namespace nancast::program
