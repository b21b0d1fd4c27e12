#pragma once

#include <string_view>

#include "base/file.h"
#include "image/image.h"
#include "raycast/kernel/vector.h"

namespace nancast {

/// A ray that the user gives for a pixel, in place of the camera's.
struct StoredRay {
    Vec3 origin, direction;
};

using RayImage = Image<StoredRay>;

/// Takes a .npy array of shape (H,W,6), or (N,6) as an image N wide, of float32 or float64, in
/// either byte order and either axis order. `mesh_origin` is taken off the origins before they are
/// rounded to float.
RayImage decode_rays(std::string_view bytes, std::string_view name, Vec3d mesh_origin = {0, 0, 0});

RayImage read_rays(const Path& path, Vec3d mesh_origin = {0, 0, 0});

}  // namespace nancast
