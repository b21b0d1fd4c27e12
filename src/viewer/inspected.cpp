#include "viewer/inspected.h"

#include "base/text.h"
#include "viewer/analysis.h"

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

void Inspected::explain(Workspace& workspace, const std::optional<Variant>& against) {
    const auto [device, job] = diagnosis_of(workspace, shot);
    explanation = explain_pixel(device, job, pixel);
    if (against) explanation.divergence = find_divergence(device, job, pixel, *against);
    add_sources(*this);
}

}  // namespace nancast::viewer
