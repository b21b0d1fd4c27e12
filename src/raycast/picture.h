// From a frame's floats to the colours on a screen, and to files.
#pragma once

#include "raycast/frame.h"
#include "raycast/job.h"

namespace nancast {

struct Look {
    Show show = Show::shaded;
    bool highlight = true;  ///< The `origin` view has colours of its own instead.
    float exposure = 1;     ///< A factor; only the `shaded` view has it.
};

/// Clamps to 0..1, with NaN as 0, and rounds to the nearest sRGB byte.
uint8_t srgb_byte(float linear);

Rgb8 display_color(const Pixel& pixel, const Look& look);
Image<Rgb8> display_image(const Image<Pixel>& pixels, const Look& look);

/// For the `problems` view and its legend.
Vec3 problem_color(ProblemKind kind);

/// Completes a frame of the `problems` view: colours the faces that `info` lists.
void paint_problems(const Model& model, Frame& frame);

/// Fails unless the extension is .png, .exr or .npy and the file can be written.
void require_frame_file(const Path& path);

void save_frame(const Path& path, const Frame& frame, const Look& look);

}  // namespace nancast
