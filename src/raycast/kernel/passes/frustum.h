// The camera rays of a rectangle of pixels, taken together. Its tests err only toward a hit.
#pragma once

#include "raycast/kernel/camera_ray.h"
#include "raycast/kernel/passes/beam.h"

namespace nancast {

/// Lane n has a tile's pixel n, counted along the rows.
constexpr int tile_width = 8, tile_height = 4;

class Frustum {
public:
    NANCAST_DEVICE Frustum(const FrameSettings& settings, const Region& pixels, U32 sample)
        : camera_(settings.camera),
          first_(camera_direction(settings, {pixels.x, pixels.y}, sample)) {
        const Vec3 across = camera_.right * (0.5F * float(pixels.width - 1)),
                   down = camera_.down * (0.5F * float(pixels.height - 1));
        middle_ = first_ + across + down;
        const float length = vector::largest_magnitude(middle_);
        spread_ = vector::magnitudes(across) + vector::magnitudes(down) + length * 0x1p-20F;
        reach_ = length + spread_.x + spread_.y + spread_.z;
    }

    NANCAST_DEVICE Beam beam() const {
        const float square = math::dot(middle_, middle_);
        return {with_origin_margin({camera_.eye, camera_.eye}),
                {middle_ - spread_, middle_ + spread_},
                fmaxf(square * rsqrtf(square) - (spread_.x + spread_.y + spread_.z), 0.999F)};
    }

    /// A bit for each pixel whose ray may hit the triangle; the rectangle must be a tile. A ray's
    /// side of an edge is linear in its pixel's x and y, so each edge cuts each row once.
    NANCAST_DEVICE U32 coverage(const Triangle& triangle) const {
        const Vec3 corners[] = {triangle.v0 - camera_.eye, triangle.v1 - camera_.eye,
                                triangle.v2 - camera_.eye};
        const Vec3 edges[] = {triangle.v1 - triangle.v0, triangle.v2 - triangle.v1,
                              triangle.v0 - triangle.v2};
        const float size =
            vector::largest_magnitude(edges[0]) + vector::largest_magnitude(edges[1]);
        // This exceeds the rounding errors here and in the watertight test together.
        const float error_bound = 0x1p-17F * (vector::largest_magnitude(corners[0]) + size) * size;
        const float facing = math::dot(math::cross(corners[0], edges[0]), edges[1]);
        // Seen edge on, or at a scale that leaves the range of a float, it may cover any pixel.
        const bool is_clear =
            fabsf(facing) > fmaf(error_bound, size, 1e-30F) && error_bound < 1e30F;
        const float slack = error_bound * reach_;

        U32 rows[tile_height] = {0xff, 0xff, 0xff, 0xff};
        NANCAST_UNROLL
        for (int i = 0; i < 3; ++i) {
            const Vec3 normal = math::cross(corners[i], edges[i]);
            const float per_column = math::dot(normal, camera_.right);
            const float scale = warp::rough_reciprocal(
                copysignf(fmaxf(fabsf(per_column), slack / 64), per_column) * -tile_width);
            const float first_cut = (math::dot(normal, first_) + copysignf(slack, facing)) * scale;
            const float per_row = math::dot(normal, camera_.down) * scale;
            const U32 keeps_left = U32((__float_as_int(per_column) ^ __float_as_int(facing)) >> 31);
            NANCAST_UNROLL
            for (int y = 0; y < tile_height; ++y) {
                // Adding 2^23 leaves the column, rounded up, in the low bits.
                const float cut =
                    __fmaf_ru(__saturatef(fmaf(per_row, float(y), first_cut)), tile_width, 0x1p23F);
                rows[y] &= __funnelshift_l(0, 0xffffffffU, __float_as_uint(cut)) ^ keeps_left;
            }
        }
        return is_clear ? rows[0] + (rows[1] << 8) + (rows[2] << 16) + (rows[3] << 24)
                        : warp::everyone;
    }

private:
    const CameraView& camera_;
    Vec3 first_;  ///< The direction of the first pixel, not of unit length.
    Vec3 middle_, spread_;
    float reach_;  ///< No direction has a larger coordinate.
};

}  // namespace nancast
