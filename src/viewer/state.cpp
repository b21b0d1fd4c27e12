// The viewer as JSON, for `--state` and `--json`.
#include <nlohmann/json.hpp>

#include "raycast/request/options.h"
#include "viewer/app.h"
#include "viewer/program/program_session.h"
#include "viewer/scene/scene_session.h"

namespace nancast::viewer {
namespace {

using Json = nlohmann::ordered_json;

Json picture_json(const Session& session, const Picture& picture) {
    if (!picture) return nullptr;
    Json json{{"label", picture.label},
              {"size", {picture.size().width, picture.size().height}},
              {"rows", picture.layer.rows},
              {"nan", picture.counts.nan},
              {"inf", picture.counts.inf}};
    if (const Shot& shot = picture.shot) {
        json.update({{"device", device_name(shot.setup->device->kind())},
                     {"variant", variant_name(shot.variant())},
                     {"show", show_name(shot.job.show)},
                     {"samples", shot.job.samples},
                     {"hit", picture.counts.hit},
                     {"arguments", command_words(session.as<SceneSession>()->request_for(shot))}});
    }
    return json;
}

Json values_json(const Session& session) {
    const Statistics& statistics = session.statistician().last(0);
    Json json{{"range", {session.controls.low, session.controls.high}}};
    if (!session.statistician().is_current() || statistics.is_empty) return json;
    json.update({{"least", statistics.least},
                 {"greatest", statistics.greatest},
                 {"negative", statistics.negatives},
                 {"outliers", statistics.outliers}});
    return json;
}

void add_scene(Json& json, const SceneSession& scene) {
    const Shot& shot = scene.picture().shot;
    json["passes"] = scene.canvas.steps();
    json["zero_copy"] = shot && scene.canvas.reason_for_copy().empty();
    json["reason_for_copy"] = scene.canvas.reason_for_copy();
    json["tried"] = Json::object();
    for (const VariantResult& result : scene.results)
        json["tried"][variant_name(result.shot.job.variant)] = result.counts.nan;
    json["notes"] = shot ? shot.job.notes : std::vector<std::string>{};
    json["gpu_fault"] = scene.gpu_fault;
}

Json program_json(const ProgramSession& session) {
    if (!session.view()) return nullptr;
    const BufferChoice& shown = session.view()->choice;
    return {{"summary", session.run()->summary}, {"launches", session.run()->launches.size()},
            {"launch", shown.launch.value()},    {"buffer", shown.buffer},
            {"before", shown.is_before},         {"output", session.output[0].lines}};
}

Json inspected_json(const std::optional<Inspected>& inspected) {
    if (!inspected) return nullptr;
    return {{"pixel", {inspected->pixel.x, inspected->pixel.y}},
            {"triangle", inspected->triangle()},
            {"findings", findings_json(inspected->explanation.findings)},
            {"error", inspected->error}};
}

}  // namespace

std::string App::state() const {
    const Analysis* analysis = session.current_analysis();
    const ImGuiIO& io = ImGui::GetIO();
    Json json;
    json["idle"] = is_idle();
    json["activity"] = session.activity();
    json["frames"] = frames;
    json["keys"] = keys_;
    json["window"] = {window->size().width, window->size().height};
    json["minimised"] = window->is_minimised();
    json["mouse"] =
        ImGui::IsMousePosValid() ? Json{int(io.MousePos.x), int(io.MousePos.y)} : nullptr;
    json["mouse_down"] = ImGui::IsAnyMouseDown();
    json["typing"] = io.WantTextInput;
    json["picture"] = picture_json(session, session.picture());
    json["against"] = session.is_comparing() ? picture_json(session, session.picture(1)) : nullptr;
    json["hidden"] = analysis != nullptr ? Json(analysis->counts.hidden) : nullptr;
    json["findings"] = analysis != nullptr ? findings_json(analysis->diagnosis.findings) : nullptr;
    const std::optional<Selection>& selection = session.selection;
    json["selected"] = selection ? Json{selection->pixel.x, selection->pixel.y} : nullptr;
    json["explanation"] = inspected_json(session.inspected);
    json["responsible"] = session.switch_effects.value_or(SwitchEffects{}).responsible;
    json["magnifier"] = ui.readings;
    json["values"] = values_json(session);
    if (const auto* scene = session.as<SceneSession>()) add_scene(json, *scene);
    if (const auto* program = session.as<ProgramSession>())
        json["program"] = program_json(*program);
    json["error"] = session.error();
    json["notice"] = session.notice.text;
    json["widgets"] = widget_places();
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace nancast::viewer
