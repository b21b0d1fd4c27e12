#include <nlohmann/json.hpp>

#include "diagnose/explain.h"
#include "raycast/counts_json.h"
#include "raycast/request/options.h"

namespace nancast {
namespace {

using Json = nlohmann::ordered_json;

template <class Items, class Convert>
Json array_of(const Items& items, Convert convert) {
    Json array = Json::array();
    for (const auto& item : items) array.push_back(convert(item));
    return array;
}

Json number_json(const Number& number) {
    Json json{{"value", number.decimal()}, {"bits", number.hex()}};
    if (number.is_unwritten) json["unwritten"] = true;
    return json;
}

Json float_json(float value) {
    return number_json(Number::of(value));
}

Json vector_json(Vec3 vector) {
    return array_of(std::array{vector.x, vector.y, vector.z}, float_json);
}

Json line_json(const CodeLine& line) {
    return {
        {"file", line.file}, {"line", line.line}, {"function", line.function}, {"text", line.text}};
}

Json link_json(const Link& link) {
    return {{"operation", link.operation},
            {"operands", array_of(link.operands, number_json)},
            {"result", link.result ? number_json(*link.result) : Json()},
            {"remark", link.remark},
            {"stack", array_of(link.stack, line_json)}};
}

Json finding_json(const Finding& finding) {
    const std::optional<PixelPosition> pixel = finding.example;
    Json json{{"cause", name_of(finding.cause)},
              {"file", finding.where.file},
              {"line", finding.where.line},
              {"operation", finding.operation},
              {"operands", array_of(finding.operands, number_json)},
              {"hidden", finding.hidden},
              {"pixels", finding.pixels},
              {"example", pixel ? Json{pixel->x, pixel->y} : Json()},
              {"triangle", finding.triangle}};
    if (!finding.variable.empty()) json["variable"] = finding.variable;
    if (const std::optional<MeshItem>& item = finding.item) {
        json["vertex"] = item->vertex;
        if (item->place.unit == Place::Unit::byte) json["byte"] = item->place.number;
    }
    json["summary"] = finding.summary;
    json["chain"] = array_of(finding.chain, link_json);
    json["notes"] = finding.notes;
    json["fix"] = finding.fix;
    return json;
}

Json story_json(const PixelStory& story) {
    const Json hit{{"t", float_json(story.hit.t)},
                   {"u", float_json(story.hit.u)},
                   {"v", float_json(story.hit.v)}};
    return {{"position", {story.pixel.x, story.pixel.y}},
            {"origin", vector_json(story.ray.origin)},
            {"direction", vector_json(story.ray.direction)},
            {"triangle", story.triangle},
            {"hit", story.triangle == no_triangle ? Json() : hit},
            {"color", vector_json(story.color)},
            {"values", array_of(story.values, link_json)},
            {"printed", story.printed}};
}

Json parting_json(const Parting& parting) {
    const bool has_line = parting.ours && !parting.ours->stack.empty();
    return {
        {"variant", variant_name(parting.other)},
        {"color", vector_json(parting.other_color)},
        {"file", has_line ? Json(parting.ours->stack[0].file) : Json()},
        {"line", has_line ? Json(parting.ours->stack[0].line) : Json()},
        {"ours", parting.ours ? link_json(*parting.ours) : Json()},
        {"theirs", parting.theirs ? link_json(*parting.theirs) : Json()},
        {"ours_beyond_rounding", parting.ours_far ? link_json(*parting.ours_far) : Json()},
        {"theirs_beyond_rounding", parting.theirs_far ? link_json(*parting.theirs_far) : Json()},
        {"earlier", parting.earlier ? line_json(*parting.earlier) : Json()}};
}

}  // namespace

nlohmann::ordered_json findings_json(const std::vector<Finding>& findings) {
    return array_of(findings, finding_json);
}

nlohmann::ordered_json explanation_json(const Explanation& explanation) {
    const Agreement agreement = explanation.agreement;
    const bool was_compared = agreement == Agreement::same || agreement == Agreement::different;
    Json json{{"device", device_name(explanation.device)},
              {"variant", variant_name(explanation.variant)},
              {"size", {explanation.size.width, explanation.size.height}},
              {"pixels", counts_json(explanation.counts)},
              {"findings", findings_json(explanation.findings)},
              {"replay_matches_gpu", was_compared ? Json(agreement == Agreement::same) : Json()},
              {"differing_under_watch", explanation.differing},
              {"notes", explanation.notes}};
    if (explanation.story) json["pixel"] = story_json(*explanation.story);
    if (explanation.parting) json["against"] = parting_json(*explanation.parting);
    return json;
}

}  // namespace nancast
