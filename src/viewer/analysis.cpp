#include "viewer/analysis.h"

#include "base/error.h"
#include "base/text.h"

namespace nancast::viewer {

void Inspected::add_sources(const Source& source) {
    const auto add = [&](const CodeLine& place) {
        if (place.line == 0 || sources.contains(place.file)) return;
        const std::optional<std::string> text = source.text_of(place.file);
        std::vector<std::string>& lines = sources[place.file];
        if (!text) return;
        for (std::string_view line : split(*text, '\n')) {
            if (line.ends_with('\r')) line.remove_suffix(1);
            lines.emplace_back(line);
        }
    };
    const auto add_links = [&](const std::vector<Link>& links) {
        for (const Link& link : links) std::ranges::for_each(link.stack, add);
    };
    for (const Finding& finding : explanation.findings) {
        // A mesh file may be of any size, and its one line is in the finding already.
        if (!finding.input) add(finding.where);
        add_links(finding.chain);
    }
    if (explanation.story) add_links(explanation.story->values);
}

int Inspected::triangle() const {
    for (const Finding& finding : explanation.findings) {
        if (finding.primitive.number != no_triangle) return int(finding.primitive.number);
    }
    return facts().triangle;
}

PixelFacts Inspected::facts() const {
    const std::optional<PixelStory>& story = explanation.story;
    return story && shot ? pixel_facts(shot.job, story->pixel, story->written, story->outputs)
                         : PixelFacts{};
}

std::string reproducer_notice(const Path& file, const std::vector<std::string>& notes) {
    return notes.empty()
               ? fmt::format("Saved {}; its first lines say how to build it", file.string())
               : fmt::format("Saved {}, but {}", file.string(), notes[0]);
}

}  // namespace nancast::viewer
