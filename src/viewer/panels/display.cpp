#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "raycast/kernel/views.h"
#include "raycast/request/options.h"
#include "raydebug/frames.h"
#include "viewer/panels/panels.h"
#include "viewer/scene/scene_session.h"

namespace nancast::viewer {
namespace {

ImU32 plain_ink(Vec3 color) {
    return ink_of(display_color({color, 0}, {Show::normal}));
}

void legend_entry(ImU32 color, std::string_view meaning) {
    swatch(ImGui::GetCursorScreenPos(), color);
    ImGui::Dummy(em(0.75F, 1));
    ImGui::SameLine();
    paragraph(meaning);
}

void ramp(Vec3 (*color_at)(float), const std::string& low, const std::string& high) {
    constexpr int steps = 32;
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size{ImGui::GetContentRegionAvail().x, em(0.8F)};
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    for (int i = 0; i < steps; ++i) {
        const float from = float(i) / steps;
        const float to = float(i + 1) / steps;
        const ImU32 left = plain_ink(color_at(from));
        const ImU32 right = plain_ink(color_at(to));
        canvas.AddRectFilledMultiColor(at + size * ImVec2(from, 0), at + size * ImVec2(to, 1), left,
                                       right, right, left);
    }
    ImGui::Dummy(size);
    text(low, ink::dim);
    ImGui::SameLine();
    right_aligned(high, ink::dim);
}

void channel_legend(const char* red, const char* green, const char* blue) {
    legend_entry(IM_COL32(255, 70, 70, 255), red);
    legend_entry(IM_COL32(70, 230, 70, 255), green);
    legend_entry(IM_COL32(80, 110, 255, 255), blue);
}

/// Rendering the problems view has already inspected the mesh, so the UI thread doesn't have to.
void problems_legend(const Inspection& inspection) {
    bool any = false;
    for (size_t i = 0; i < problem_kind_count; ++i) {
        if (inspection.counts[i] == 0) continue;
        const auto kind = ProblemKind(i);
        legend_entry(plain_ink(problem_color(kind)),
                     fmt::format("{}: {}", name_of(kind), with_commas(inspection.counts[i])));
        any = true;
    }
    if (!any) paragraph("The mesh has no problems.", ink::good);
}

void origin_legend(const Analysis& analysis) {
    if (analysis.diagnosis.findings.empty())
        paragraph("No line makes a NaN in this picture.", ink::dim);
    for (const Finding& finding : analysis.diagnosis.findings) {
        if (finding.elements > 0)
            legend_entry(ink_of(finding.color),
                         short_place(finding.where) + " " + finding.operation);
    }
}

void view_legend(const SceneSession& session) {
    const Job& job = session.picture().shot.job;
    switch (job.show) {
        case Show::shaded:
            return paragraph("The kernel's linear colour, shown as sRGB.", ink::dim);
        case Show::normal:
            return channel_legend("The normal's x, from -1 to 1", "y", "z");
        case Show::depth: {
            const FrameSettings settings = frame_settings(job);
            return ramp([](float far) { return depth_color(1 - far); },
                        fmt::format("{:.4g} away", settings.near_depth),
                        fmt::format("{:.4g}", settings.far_depth));
        }
        case Show::triangle:
            return paragraph("A colour for each triangle. The magnifier gives its number.",
                             ink::dim);
        case Show::barycentric:
            return channel_legend("1 - u - v, the weight of v0", "u, of v1", "v, of v2");
        case Show::cost:
            return ramp(heat_color, "0", fmt::format("{} steps or more", hottest_cost));
        case Show::problems:
            return problems_legend(job.model->inspection());
        case Show::origin:
            return origin_legend(session.analyser.last());
        case Show::error:
            if (!job.kernel) return paragraph("Only your own kernel has a shadow.", ink::dim);
            return ramp([](float share) { return digits_lost_color(share * float_digits); },
                        "no digit lost", fmt::format("all {}", float_digits));
    }
}

void view_buttons(Controls& controls) {
    const float width = share_of_line(2);
    for (size_t i = 0; i < show_names().size(); ++i) {
        if (i % 2 != 0) ImGui::SameLine();
        if (choice_button(std::string(show_names()[i]), controls.show == Show(i), width))
            controls.show = Show(i);
    }
}

void size_field(SceneSession& session) {
    Controls& controls = session.controls;
    const Size size = session.picture_size();
    const auto label = [](Size each) { return fmt::format("{}x{}", each.width, each.height); };
    field("Size");
    if (!begin_combo("size", controls.size ? label(size) : label(size) + ", fitted")) return;
    for (const auto& [name, pixel] :
         {std::pair{"Fit the window", 1}, {"Half of it", 2}, {"A quarter of it", 4}}) {
        if (!combo_item(name, !controls.size && controls.pixel_size == pixel)) continue;
        controls.size.reset();
        controls.pixel_size = pixel;
    }
    for (const Size fixed : {Size{320, 240}, Size{640, 480}, Size{1920, 1080}, Size{3840, 2160}}) {
        if (combo_item(label(fixed), controls.size == fixed)) controls.size = fixed;
    }
    ImGui::EndCombo();
}

void picture_settings(SceneSession& session) {
    Controls& controls = session.controls;
    field("Occlusion");
    int rays = int(controls.ao);
    if (ImGui::SliderInt("##ao", &rays, 0, 64, "%d rays"))
        controls.ao = U32(std::clamp(rays, 0, int(max_ao_rays)));
    name_widget("ao");
    tooltip("Ambient-occlusion rays for each pixel, in the built-in shading");
    field("Samples");
    int samples = int(controls.samples);
    if (ImGui::SliderInt("##samples", &samples, 1, 1024, "%d", ImGuiSliderFlags_Logarithmic))
        controls.samples = U32(std::clamp(samples, 1, int(max_pixel_samples)));
    name_widget("samples");
    tooltip("Rays for each pixel. They gather while the view rests");
    if (!session.has_camera()) return;
    field("View angle");
    Camera camera = session.camera();
    auto degrees = float(camera.fov);
    if (ImGui::SliderFloat("##fov", &degrees, 1, 170, "%.0f°", ImGuiSliderFlags_AlwaysClamp)) {
        camera.fov = degrees;
        session.set_camera(camera);
    }
    tooltip("The vertical field of view");
    size_field(session);
}

void param_sliders(Controls& controls, UiState& ui) {
    heading("scene.param");
    for (int i = 0; i < param_count; ++i) {
        float& value = controls.params[size_t(i)];
        if (value != 0) ui.params_shown = std::max(ui.params_shown, i + 1);
        if (i >= ui.params_shown) continue;
        field(std::to_string(i), 2);
        const std::string name = fmt::format("param {}", i);
        const float speed = std::isfinite(value) ? std::max(std::abs(value) / 100, 0.005F) : 0;
        ImGui::DragFloat(("##" + name).c_str(), &value, speed, 0, 0, "%.7g",
                         ImGuiSliderFlags_NoRoundToFormat);
        name_widget(name);
        tooltip(fmt::format("What scene.param({}) returns. Drag it, or double-click to type.", i));
    }
    if (ui.params_shown < param_count && button("One more", 0, "more params")) ++ui.params_shown;
}

}  // namespace

void display_panel(SceneSession& session, UiState& ui) {
    Controls& controls = session.controls;
    view_buttons(controls);
    ImGui::BeginGroup();
    if (session.picture().shot) view_legend(session);
    ImGui::EndGroup();
    name_widget("legend");
    ImGui::Separator();
    picture_settings(session);
    param_sliders(controls, ui);
}

}  // namespace nancast::viewer
