#pragma once

#include "image/image.h"
#include "raycast/kernel/frame.h"

namespace nancast::viewer {

/// Which part of a picture fills its room on the screen. All lengths are framebuffer pixels.
class Zoom {
public:
    bool is_fitted() const { return factor_ == 1; }

    /// Where the whole picture lies. It may reach far beyond the room.
    Region place(Region room, Size size) const;

    /// What is under the point stays there.
    void scale_about(double x, double y, double factor, Region room, Size size);
    void pan(double right, double down, Region room, Size size);

    void centre_on(PixelPosition pixel, Size size);
    /// Until a pixel of the picture is that wide.
    void scale_to(double pixel_width, Region room, Size size);

private:
    void move_to(double left, double top, Region room, Size size);

    double factor_ = 1;         ///< Over the size that fits.
    double x_ = 0.5, y_ = 0.5;  ///< What is in the middle of the room, as shares of the picture.
};

}  // namespace nancast::viewer
