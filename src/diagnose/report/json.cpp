#include <nlohmann/json.hpp>

#include "diagnose/explain.h"

namespace nancast {
namespace {

using Json = nlohmann::ordered_json;

template <class Items, class Convert>
Json array_of(const Items& items, Convert convert) {
    Json array = Json::array();
    for (const auto& item : items) array.push_back(convert(item));
    return array;
}

template <class Item, class Convert>
Json or_null(const std::optional<Item>& item, Convert convert) {
    return item ? convert(*item) : Json();
}

Json line_json(const CodeLine& line) {
    return {
        {"file", line.file}, {"line", line.line}, {"function", line.function}, {"text", line.text}};
}

Json position_json(ptx::Dim3 position) {
    return {position.x, position.y, position.z};
}

Json thread_json(const Thread& thread) {
    return {{"launch", thread.launch},
            {"block", position_json(thread.id.block)},
            {"thread", position_json(thread.id.thread)}};
}

Json link_json(const Link& link) {
    Json json{{"operation", link.operation},
              {"operands", link.operands},
              {"result", link.result ? Json(*link.result) : Json()},
              {"remark", link.remark},
              {"stack", array_of(link.stack, line_json)}};
    for (const double shadow : link.shadows)
        json["higher_precision"].push_back(
            Number::of(std::bit_cast<uint64_t>(shadow), ptx::Type::f64));
    if (!link.library.empty()) json["library"] = array_of(link.library, line_json);
    for (const LoopTurn& turn : link.turns) {
        json["turns"].push_back({{"line", turn.line}, {"turn", turn.number}});
        if (!turn.file.empty()) json["turns"].back()["file"] = turn.file;
    }
    if (link.sample) json["sample"] = *link.sample;
    if (link.thread) json["thread"] = position_json(*link.thread);
    if (link.earlier) json.update(thread_json(*link.earlier));
    return json;
}

Json finding_json(const Finding& finding) {
    Json json{{"cause", name_of(finding.cause)}, {"file", finding.where.file},
              {"line", finding.where.line},      {"operation", finding.operation},
              {"operands", finding.operands},    {"hidden", finding.hidden},
              {"inferred", finding.inferred}};
    const bool counts_threads = finding.thread && (!finding.pixel || finding.pixels);
    if (counts_threads) {
        json["kernel"] = finding.kernel;
        json.update(thread_json(*finding.thread));
        json["threads"] = finding.elements;
    }
    if (!counts_threads || finding.pixels) {
        json["pixels"] = finding.pixels.value_or(finding.elements);
        json["example"] = finding.pixel ? Json{finding.pixel->x, finding.pixel->y} : Json();
    }
    if (!finding.primitive.noun.empty()) json[finding.primitive.noun] = finding.primitive.number;
    if (finding.digits_lost) json["digits_lost"] = *finding.digits_lost;
    if (finding.sample) json["sample"] = *finding.sample;
    json.update(finding.requests.json);
    if (!finding.variable.empty()) json["variable"] = finding.variable;
    if (const std::optional<FileValue>& input = finding.input) {
        json[input->owner.noun] = input->owner.number;
        if (input->byte) json["byte"] = *input->byte;
    }
    json["summary"] = finding.summary;
    json["chain"] = array_of(finding.chain, link_json);
    json["notes"] = finding.notes;
    json["fix"] = finding.fix;
    return json;
}

Json story_json(const PixelStory& story) {
    Json json = story.thread ? thread_json(*story.thread)
                             : Json{{"position", {story.pixel.x, story.pixel.y}}};
    json.update(story.facts.json);
    if (!story.thread) json["color"] = color_of(story.written);
    json["values"] = array_of(story.values, link_json);
    json["printed"] = story.printed;
    return json;
}

Json divergence_json(const Divergence& divergence) {
    const bool has_line = divergence.ours && !divergence.ours->stack.empty();
    return {{"variant", variant_name(divergence.other)},
            {divergence.is_of_thread ? "stores" : "color", divergence.other_color},
            {"replays_match", divergence.is_replayed},
            {"file", has_line ? Json(divergence.ours->stack[0].file) : Json()},
            {"line", has_line ? Json(divergence.ours->stack[0].line) : Json()},
            {"ours", or_null(divergence.ours, link_json)},
            {"theirs", or_null(divergence.theirs, link_json)},
            {"ours_beyond_rounding", or_null(divergence.ours_far, link_json)},
            {"theirs_beyond_rounding", or_null(divergence.theirs_far, link_json)},
            {"earlier", or_null(divergence.earlier, line_json)}};
}

}  // namespace

nlohmann::ordered_json findings_json(const std::vector<Finding>& findings) {
    return array_of(findings, finding_json);
}

nlohmann::ordered_json explanation_json(const Explanation& explanation) {
    const Agreement agreement = explanation.agreement;
    const bool was_compared = agreement == Agreement::same || agreement == Agreement::different;
    Json json{{"device", explanation.executor->name()},
              {"variant", variant_name(explanation.variant)}};
    if (const std::optional<Size> size = explanation.size) {
        json["size"] = {size->width, size->height};
        json["pixels"] = explanation.counts;
    }
    json["findings"] = findings_json(explanation.findings);
    json["replay_matches_gpu"] = was_compared ? Json(agreement == Agreement::same) : Json();
    json["differing_under_watch"] = explanation.differing;
    json["notes"] = explanation.notes;
    if (const std::optional<PixelStory>& story = explanation.story)
        json[story->thread ? "thread" : "pixel"] = story_json(*story);
    if (explanation.divergence) json["against"] = divergence_json(*explanation.divergence);
    return json;
}

}  // namespace nancast
