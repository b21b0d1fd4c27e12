#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/file.h"
#include "image/image.h"
#include "raycast/kernel/vector.h"

namespace nancast {

/// NumPy arrays that keep every bit: (H,W,3) float32, (H,W) float32 and (H,W) int32.
std::string encode_npy(const Image<Vec3>& image);
std::string encode_npy(const Image<float>& image);
std::string encode_npy(const Image<int32_t>& image);

struct StoredRay {
    Vec3 origin, direction;
};

/// (H,W,6) float32.
std::string encode_npy(const Image<StoredRay>& image);

/// Takes (H,W,6), or (N,6) as an image N wide, of float32 or float64, in either byte order and
/// either axis order. `mesh_origin` is taken off the origins before they are rounded to float.
Image<StoredRay> decode_rays(std::string_view bytes, std::string_view name,
                             Vec3d mesh_origin = {0, 0, 0});

Image<StoredRay> read_rays(const Path& path, Vec3d mesh_origin = {0, 0, 0});

}  // namespace nancast
