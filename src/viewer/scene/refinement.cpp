#include "viewer/scene/refinement.h"

#include <algorithm>
#include <cmath>

namespace nancast::viewer {
namespace {

// In milliseconds.
constexpr double whole_budget = 40;
constexpr double first_preview_budget = 20;
constexpr double second_preview_budget = 200;
constexpr double band_budget = 80;

constexpr double smallest_preview = 40 * 30;

/// Devices work in tiles, and part of one takes as long as the whole.
constexpr int tile_rows = 8;

}  // namespace

Refinement::Refinement(Size size, double pixel_cost, bool can_preview)
    : size_(size), pixel_cost_(pixel_cost), can_preview_(can_preview) {}

/// A preview that takes about `milliseconds`. Returns nothing unless it would be far coarser than
/// the picture, and far finer than the last preview.
std::optional<RenderStep> Refinement::preview(double milliseconds) const {
    const double pixels = std::max(milliseconds / pixel_cost_, smallest_preview);
    const double shrink = std::sqrt(pixels / double(size_.area()));
    const Size size{std::max(1, int(size_.width * std::min(shrink, 1.0))),
                    std::max(1, int(size_.height * std::min(shrink, 1.0)))};
    const size_t ratio = preview_area_ == 0 ? 2 : 4;
    if (size.area() * ratio > size_.area() || size.area() < preview_area_ * 4) return std::nullopt;
    return RenderStep{size, {0, 0, size.width, size.height}, true};
}

RenderStep Refinement::next() const {
    if (rows_ == 0 && pixel_cost_ * double(size_.area()) <= whole_budget) {
        return {size_, {0, 0, size_.width, size_.height}, false};
    }
    if (rows_ == 0 && can_preview_) {
        if (const auto step = preview(started() ? second_preview_budget : first_preview_budget)) {
            return *step;
        }
    }
    // A cheap band may be followed by one that reaches the mesh, so a band at most doubles.
    const double row_cost = std::max(rows_ == 0 ? pixel_cost_ : band_cost_, 1e-9) * size_.width;
    const double most = rows_ == 0 ? size_.height : 2 * last_band_;
    const int affordable = int(std::min(band_budget / row_cost, most));
    const int rows =
        std::min(std::max(affordable / tile_rows, 1) * tile_rows, size_.height - rows_);
    return {size_, {0, rows_, size_.width, rows}, false};
}

void Refinement::record(const RenderStep& step, double milliseconds) {
    const double cost = milliseconds / (double(step.region.width) * step.region.height);
    if (step.is_preview) {
        preview_area_ = step.size.area();
        pixel_cost_ = cost;
        return;
    }
    rows_ += step.region.height;
    last_band_ = step.region.height;
    band_cost_ = std::max(cost, pixel_cost_ / 2);
    spent_ += milliseconds;
    if (finished()) pixel_cost_ = spent_ / double(size_.area());
}

}  // namespace nancast::viewer
