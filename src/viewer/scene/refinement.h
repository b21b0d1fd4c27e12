#pragma once

#include <optional>

#include "image/image.h"
#include "raycast/kernel/frame.h"

namespace nancast::viewer {

/// One call of a device: a whole coarse picture, or some rows of the true one.
struct RenderStep {
    Size size;
    Region region;
    bool is_preview;

    bool is_whole() const { return !is_preview && region.height == size.height; }
};

/// Cuts a picture into steps short enough for the view to follow the mouse: one on a fast device,
/// and on a slow one a preview or two, and then bands.
class Refinement {
public:
    Refinement() = default;

    /// `pixel_cost` is a guess in milliseconds, which each step improves.
    Refinement(Size size, double pixel_cost, bool can_preview);

    bool started() const { return rows_ > 0 || preview_area_ > 0; }
    bool finished() const { return rows_ == size_.height; }
    double pixel_cost() const { return pixel_cost_; }

    /// Must not be called once the picture is finished.
    RenderStep next() const;
    void record(const RenderStep& step, double milliseconds);

private:
    std::optional<RenderStep> preview(double milliseconds) const;

    Size size_;
    double pixel_cost_ = 0;
    bool can_preview_ = false;
    size_t preview_area_ = 0;
    int rows_ = 0;
    int last_band_ = 0;
    double band_cost_ = 0;  ///< For each pixel of the last band.
    double spent_ = 0;      ///< On bands.
};

}  // namespace nancast::viewer
