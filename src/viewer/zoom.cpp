#include "viewer/zoom.h"

#include <algorithm>
#include <cmath>

namespace nancast::viewer {
namespace {

/// Whole multiples keep pixels square and equal.
double fitted_scale(Region room, Size size) {
    const double scale =
        std::min(double(room.width) / size.width, double(room.height) / size.height);
    return scale > 1 ? std::floor(scale) : scale;
}

}  // namespace

Region Zoom::place(Region room, Size size) const {
    double scale = fitted_scale(room, size) * factor_;
    if (scale > 2) scale = std::round(scale);
    const int width = std::max(1, int(std::lround(size.width * scale)));
    // A list of rays is one pixel high, and would be too thin to see.
    const int height =
        std::max(size.height == 1 ? room.height / 8 + 1 : 1, int(std::lround(size.height * scale)));
    if (is_fitted())
        return {room.x + (room.width - width) / 2, room.y + (room.height - height) / 2, width,
                height};
    return {room.x + int(std::lround(room.width / 2.0 - x_ * width)),
            room.y + int(std::lround(room.height / 2.0 - y_ * height)), width, height};
}

void Zoom::scale_to(double pixel_width, Region room, Size size) {
    // The picture's width must fit an int.
    const double widest = std::min(std::max(room.width, room.height) / 3.0, 1e9 / size.width);
    factor_ = std::max(1.0, std::min(pixel_width, widest) / fitted_scale(room, size));
    // Steps in and out again must end at the fit, whatever they rounded.
    if (factor_ < 1.01) *this = {};
}

void Zoom::scale_about(double x, double y, double factor, Region room, Size size) {
    const Region before = place(room, size);
    scale_to(fitted_scale(room, size) * factor_ * factor, room, size);
    const Region after = place(room, size);
    const double aim_x = (x - before.x) / before.width, aim_y = (y - before.y) / before.height;
    move_to(x - aim_x * after.width, y - aim_y * after.height, room, size);
}

void Zoom::pan(double right, double down, Region room, Size size) {
    const Region now = place(room, size);
    move_to(now.x + right, now.y + down, room, size);
}

void Zoom::move_to(double left, double top, Region room, Size size) {
    if (is_fitted()) return;
    const Region now = place(room, size);
    x_ = std::clamp((room.x + room.width / 2.0 - left) / now.width, 0.0, 1.0);
    y_ = std::clamp((room.y + room.height / 2.0 - top) / now.height, 0.0, 1.0);
}

void Zoom::centre_on(PixelPosition pixel, Size size) {
    x_ = (pixel.x + 0.5) / size.width;
    y_ = (pixel.y + 0.5) / size.height;
}

}  // namespace nancast::viewer
