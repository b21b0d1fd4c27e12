#pragma once

#include <vector>

#include "raycast/scene/mesh.h"

namespace nancast {

/// For a face or a vertex with no colour, among others that have one.
constexpr Vec3 plain_color{0.8F, 0.8F, 0.8F};

/// Gives the plain colour to the faces before `end` that have none yet.
void pad_face_colors(Mesh& mesh, size_t end);

/// Colours the faces from `first` up to `end`. Calls come in the order of the faces.
void color_faces(Mesh& mesh, size_t first, size_t end, Vec3 color, Place place);

/// The value of full brightness among colours whose file doesn't say: 255 if they are all whole
/// numbers and some exceed 1, else 1.
float guess_full_scale(const std::vector<Vec3>& colors);

/// From sRGB, as scanners and modellers write vertex colours. NaN and Inf stay.
void linearize_colors(std::vector<Vec3>& colors, float full_scale);

}  // namespace nancast
