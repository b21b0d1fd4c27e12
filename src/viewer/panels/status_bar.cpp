#include "raycast/request/options.h"
#include "viewer/panels/panels.h"

namespace nancast::viewer {

std::string activity_of(const Session& session) {
    const Picture& picture = session.picture();
    if (session.loader.busy()) return session.loader.is_reading() ? "Loading…" : "Compiling…";
    if (session.canvas.busy() && !session.canvas.is_quick()) {
        const Layer& layer = (picture.finished() ? session.picture(1) : picture).layer;
        return fmt::format("Refining… {}%", 100 * layer.rows / layer.size().height);
    }
    if (session.switch_search.busy()) return "Flipping switches…";
    if (session.is_saving()) return "Working…";
    if (session.inspector.is_explaining()) return "Explaining…";
    return session.analyser.is_watching() ? "Looking for origins…" : "";
}

void status_bar(const Session& session) {
    const Picture& picture = session.picture();
    const auto next_part = [] {
        ImGui::SameLine(0, em(0.6F));
        text("·", ink::dim);
        ImGui::SameLine(0, em(0.6F));
    };
    if (const Shot& shot = picture.shot) {
        const Device& device = *shot.setup->device;
        text(fmt::format("{} ({})", device_name(device.kind()), device.description()));
        next_part();
        text(variant_name(shot.variant()));
        if (shot.variant() != shot.job.variant)
            tooltip(
                "The cpu device never contracts a multiply and an add, so this is what ran. "
                "The emulator does.");
        next_part();
        const Size size = shot.job.size;
        text(fmt::format("{}x{}{}", size.width, size.height,
                         picture.finished() ? " in " + duration_text(picture.milliseconds) : ""));
        next_part();
        const std::string& reason = session.canvas.reason_for_copy();
        text(reason.empty() ? "zero-copy: the kernel writes into the PBO"
                            : "copied into the PBO: " + reason,
             ink::dim);
        name_widget("path");
        tooltip(reason);
    }
    const std::string activity = activity_of(session);
    if (activity.empty()) return;
    const ImVec2 corner = ImGui::GetWindowPos();
    plate_text(*ImGui::GetWindowDrawList(),
               {corner.x + ImGui::GetWindowWidth() - em(0.3F), corner.y}, {1, 0}, activity,
               ink::warning);
}

}  // namespace nancast::viewer
