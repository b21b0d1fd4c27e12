#include "raycast/request/options.h"
#include "viewer/panels/panels.h"
#include "viewer/scene/scene_session.h"

namespace nancast::viewer {
namespace {

void next_part() {
    ImGui::SameLine(0, em(0.6F));
    text("·", ink::dim);
    ImGui::SameLine(0, em(0.6F));
}

void scene_status(const SceneSession& session) {
    const Picture& picture = session.picture();
    const Shot& shot = picture.shot;
    const Device& device = *shot.setup->device;
    text(fmt::format("{} ({})", device_name(device.kind()), device.description()));
    next_part();
    text(variant_name(shot.variant()));
    if (shot.variant() != shot.job.variant)
        tooltip(
            "The cpu device never contracts a multiply and an add, so this is what ran. "
            "The emulator does.");
    next_part();
    text(fmt::format("{}x{}{}{}", shot.job.size.width, shot.job.size.height,
                     shot.job.samples > 1 ? fmt::format(", {} samples", shot.job.samples) : "",
                     picture.finished() ? " in " + duration_text(picture.milliseconds) : ""));
    next_part();
    const std::string& reason = session.canvas.reason_for_copy();
    text(reason.empty() ? "zero-copy: the kernel writes into the PBO"
                        : "copied into the PBO: " + reason,
         ink::dim);
    name_widget("path");
    tooltip(reason);
}

}  // namespace

void status_bar(const Session& session) {
    const Picture& picture = session.picture();
    if (picture.shot) {
        scene_status(*session.as<SceneSession>());
    } else if (picture) {
        text(picture.label);
    }
    const std::string activity = session.activity();
    if (activity.empty()) return;
    const ImVec2 corner = ImGui::GetWindowPos() + ImVec2(ImGui::GetWindowWidth() - em(0.3F), 0);
    plate_text(*ImGui::GetWindowDrawList(), corner, {1, 0}, activity, ink::warning);
}

}  // namespace nancast::viewer
