// The camera rays of a tile, taken together. Both tests err only toward a hit.
#pragma once

#include "raycast/kernel/box_test.h"
#include "raycast/kernel/camera_ray.h"
#include "raycast/kernel/passes/warp.h"

namespace nancast {

/// Lane n has a tile's pixel n, counted along the rows.
constexpr int tile_width = 8, tile_height = 4;

class Beam {
public:
    NANCAST_DEVICE Beam(const FrameSettings& settings, PixelPosition corner, U32 sample)
        : camera_(settings.camera), first_(camera_direction(settings, corner, sample)) {
        const Vec3 across = camera_.right * (0.5F * (tile_width - 1)),
                   down = camera_.down * (0.5F * (tile_height - 1));
        const Vec3 middle = first_ + across + down;
        const float length = vector::largest_magnitude(middle);
        const Vec3 spread =
            vector::magnitudes(across) + vector::magnitudes(down) + length * 0x1p-20F;
        reach_ = length + spread.x + spread.y + spread.z;
        const float square = math::dot(middle, middle);
        // No direction is shorter than this, so distances along the beam are never too large.
        const float shortest =
            fmaxf(square * rsqrtf(square) - (spread.x + spread.y + spread.z), 0.999F);
        const float margin = origin_margin(camera_.eye);
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const bool backward = middle[axis] < 0;
            const float slowest = fabsf(middle[axis]) - spread[axis];
            const float near_slope =
                shortest * warp::rough_reciprocal(fabsf(middle[axis]) + spread[axis]);
            const float far_slope =
                shortest *
                warp::rough_reciprocal(slowest > 0 ? slowest : fminf(slowest, -least_tilt));
            slabs_[axis] = {make_slab(camera_.eye[axis], margin, backward, near_slope, far_slope),
                            backward, slowest <= 0};
        }
    }

    /// Whether the beam meets a child's box before `t_max`, and where.
    NANCAST_DEVICE bool enters(const Node& node, U32 slot, float t_max, float& enter) const {
        float leave = t_max;
        enter = 0;
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const BeamSlab& slab = slabs_[axis];
            const float lower = __ldg(&node.planes[2 * axis].of[slot]),
                        upper = __ldg(&node.planes[2 * axis + 1].of[slot]);
            const float far = fmaf(slab.backward ? lower : upper, slab.far_slope, slab.far_offset);
            enter = fmaxf(enter,
                          fmaf(slab.backward ? upper : lower, slab.near_slope, slab.near_offset));
            // A beam that spreads both ways along an axis never leaves, and enters from either
            // side.
            if (slab.both_ways)
                enter = fmaxf(enter, far);
            else
                leave = fminf(leave, far);
        }
        return enter <= leave;
    }

    /// A bit for each pixel whose ray may hit the triangle. A ray's side of an edge
    /// is linear in its pixel's x and y, so each edge cuts each row once.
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
    struct BeamSlab : Slab<float> {
        bool backward, both_ways;
    };

    const CameraView& camera_;
    Vec3 first_;   ///< The direction of the tile's first pixel, not of unit length.
    float reach_;  ///< No direction has a larger coordinate.
    BeamSlab slabs_[3];
};

}  // namespace nancast
