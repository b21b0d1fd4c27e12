#pragma once

#include "compile/variant.h"
#include "viewer/gl/presenter.h"
#include "viewer/zoom.h"

namespace nancast::viewer {

/// What the panels set. The session follows it.
struct Controls {
    Variant variant;
    std::optional<Variant> against;  ///< Side B.
    Blend blend = Blend::split;
    float split = 0.5F;
    bool flipped = false;

    Show show = Show::shaded;
    Zoom zoom;
    Channel channel = Channel::all;
    float low = 0, high = 1;   ///< The values that are black and white.
    float exposure = 0;        ///< In stops.
    std::optional<bool> srgb;  ///< Unset to go by the picture.
    bool highlight = true;
    bool show_hidden = false;
    bool show_negative = false;
    bool show_outliers = false;
    float outlier_factor = 10;
    bool markers = true;
    bool shows_statistics = false;
    bool wants_fitted_range = false;  ///< The session clears it once it has set the range.

    // Only for the ray caster.
    std::optional<Size> size;  ///< Unset to follow the window.
    int pixel_size = 1;  ///< Screen pixels across each of the picture's, when `size` is unset.
    U32 ao = 0;
    U32 samples = 1;  ///< To gather while the view rests.
    std::array<float, param_count> params{};

    /// Whether the picture is incomplete without an analysis's marks.
    bool needs_marks() const { return show_hidden || show == Show::origin || show == Show::error; }

    void reset_range() {
        low = exposure = 0;
        high = 1;
    }
};

}  // namespace nancast::viewer
