// How values are shown, and what they are like.
#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "viewer/panels/panels.h"

namespace nancast::viewer {
namespace {

void channel_buttons(Session& session) {
    constexpr const char* names[] = {"All", "R", "G", "B", "A"};
    const int count = int(session.picture().last_channel()) + 1;
    if (count == 1) return;
    const float width = share_of_line(count);
    for (int i = 0; i < count; ++i) {
        if (i > 0) ImGui::SameLine();
        if (choice_button(names[i], session.controls.channel == Channel(i), width))
            session.controls.channel = Channel(i);
        tooltip("The channel to show, as grey (K steps through them)");
    }
}

/// The bars' heights go by the logarithm, so that a few pixels still show.
void histogram(const Statistics& statistics, const Controls& controls) {
    const ImVec2 from = ImGui::GetCursorScreenPos();
    const ImVec2 size{ImGui::GetContentRegionAvail().x, em(3.5F)};
    ImGui::Dummy(size);
    name_widget("histogram");
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddRectFilled(from, from + size, ink::well);
    if (statistics.is_empty) return;
    const auto bins = float(Statistics::bin_count);
    const double span = double{statistics.high} - statistics.low;
    const auto value_at = [&](size_t bin) { return statistics.low + span * double(bin) / bins; };
    const float tallest = std::log1p(float(std::ranges::max(statistics.bins)));
    for (size_t i = 0; i < Statistics::bin_count; ++i) {
        const float height = std::log1p(float(statistics.bins[i])) / tallest;
        const bool is_in_range = value_at(i + 1) > controls.low && value_at(i) < controls.high;
        canvas.AddRectFilled(from + size * ImVec2(float(i) / bins, 1 - height),
                             from + size * ImVec2(float(i + 1) / bins, 1),
                             ImGui::GetColorU32(is_in_range ? ink::link : ink::dim));
    }
    const auto hovered =
        size_t(std::clamp((ImGui::GetMousePos().x - from.x) / size.x * bins, 0.0F, bins - 1));
    tooltip(fmt::format(
        "{} from {:.4g} to {:.4g}. Outliers count in the bars at the ends; grey bars "
        "lie outside the range.",
        counted(statistics.bins[hovered], "value"), value_at(hovered), value_at(hovered + 1)));
    text(fmt::format("{:.4g}", statistics.low), ink::dim);
    ImGui::SameLine();
    right_aligned(fmt::format("{:.4g}", statistics.high), ink::dim);
    paragraph(fmt::format("Least {:.6g}, mean {:.4g}, greatest {:.6g}", statistics.least,
                          statistics.mean, statistics.greatest));
}

void range_fields(Session& session) {
    Controls& controls = session.controls;
    field("Range", 4.7F);
    std::array ends{controls.low, controls.high};
    ImGui::DragFloat2("##range", ends.data(), (controls.high - controls.low) / 200, 0, 0, "%.4g",
                      ImGuiSliderFlags_NoRoundToFormat);
    if (ends[0] < ends[1] && std::isfinite(1 / (ends[1] - ends[0])) &&
        std::isfinite(ends[1] - ends[0]))
        std::tie(controls.low, controls.high) = std::pair(ends[0], ends[1]);
    name_widget("range");
    tooltip("The values that are black and white. Drag one, or double-click to type.");
    field("Exposure", 4.7F);
    ImGui::SliderFloat("##exposure", &controls.exposure, -most_stops, most_stops, "%+.1f stops",
                       ImGuiSliderFlags_AlwaysClamp);
    name_widget("exposure");
    tooltip("Keys: + and -");
    const float width = share_of_line(3);
    if (button("Fit", width, "fit range")) controls.wants_fitted_range = true;
    tooltip("Sets the range to that of all but the outliers (T)");
    ImGui::SameLine();
    if (button("0 to 1", width)) controls.reset_range();
    tooltip("Resets the range and the exposure (0)");
    ImGui::SameLine();
    bool is_srgb = controls.srgb.value_or(session.picture().is_linear_light);
    if (checkbox("sRGB", is_srgb,
                 "Takes the values for linear light, and not for the screen's own"))
        controls.srgb = is_srgb;
}

void highlight_box(const char* label, bool& value, uint64_t count, Rgb8 color,
                   std::string_view help) {
    checkbox(label, value, help);
    ImGui::SameLine();
    right_aligned(with_commas(count), count > 0 ? ink_of(color) : ink::dim);
}

}  // namespace

void values_panel(Session& session, UiState& ui) {
    Controls& controls = session.controls;
    controls.shows_statistics = true;
    const Statistics& statistics = session.statistician().last(session.front_side());
    channel_buttons(session);
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, session.statistician().is_current() ? 1 : 0.5F);
    histogram(statistics, controls);
    ImGui::PopStyleVar();
    range_fields(session);
    ImGui::Separator();
    checkbox("Highlight NaN and Inf", controls.highlight, "NaN in magenta and Inf in cyan (H)");
    if (session.last_analysis() != nullptr) {
        checkbox("Show hidden NaNs", controls.show_hidden,
                 "In orange: pixels where a comparison, min, max or cast swallowed a NaN, "
                 "or an unwritten value was read (X)");
    }
    highlight_box("Negative values", controls.show_negative, statistics.negatives, negative_color,
                  "In blue: pixels with a value below 0 (G)");
    highlight_box("Outliers", controls.show_outliers, statistics.outliers, outlier_color,
                  fmt::format("In green: pixels above {:.4g}, which is this many times what {}% of "
                              "those that aren't 0 stay under (O)",
                              statistics.outlier_above, 100 * Statistics::usual_share));
    if (controls.show_outliers) {
        field("From", 4.7F);
        ImGui::SliderFloat("##outlier", &controls.outlier_factor, 1, 1e6F, "%.0f times the usual",
                           ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
    }
    checkbox("Markers", controls.markers,
             "A ring round highlighted pixels that are too few to see (M)");
    checkbox("Magnifier", ui.magnifier, "The pixels, values and bits under the cursor (Z)");
}

}  // namespace nancast::viewer
