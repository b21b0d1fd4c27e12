#pragma once

#include "raycast/kernel/tree.h"

namespace nancast {

/// One axis of the slab test. A ray enters a box at `plane * near_slope + near_offset`, and leaves
/// it at `plane * far_slope + far_offset`. `Real` is float, or a SIMD vector with a lane for each
/// axis.
template <class Real>
struct Slab {
    Real near_slope, near_offset, far_slope, far_offset;
};

/// How far a ray's origin is widened each way, so that rounding errs only toward a hit.
NANCAST_FN float origin_margin(Vec3 origin) {
    return scalar::mul_rn(vector::largest_magnitude(origin), box_margin);
}

/// A zero in a direction would give 0 * Inf, so each part is raised to this share of the largest.
/// The margins cover so slight a tilt.
constexpr float least_tilt = 0x1p-26F;

/// The floor under each part of a direction of any length. Its second term keeps a very short
/// direction's reciprocal, and the product of that with the origin, from overflowing.
NANCAST_FN float direction_floor(Vec3 direction, float margin) {
    using namespace scalar;
    return greater(mul_rn(vector::largest_magnitude(direction), least_tilt),
                   fused(margin, 0x1p-100F, 0x1p-126F));
}

/// The set-up of every slab test. A slope is the distance along the ray for each unit that it
/// advances on this axis; the two differ only for a beam of rays.
template <class Real, class Flag>
NANCAST_FN Slab<Real> make_slab(Real origin, float margin, Flag backward, Real near_slope,
                                Real far_slope) {
    const Real start = backward ? origin : -origin;
    return {backward ? -near_slope : near_slope, (start - margin) * near_slope,
            backward ? -far_slope : far_slope, (start + margin) * far_slope};
}

/// A ray made ready for the slab test, which errs only toward a hit.
struct BoxTest {
    Slab<float> slabs[3];
    U32 near_plane[3];  ///< Into `Node::planes`; the far plane is this ^ 1.

    NANCAST_LIBRARY_FN explicit BoxTest(const Ray& ray) {
        using namespace scalar;
        const float margin = origin_margin(ray.origin);
        const float least = direction_floor(ray.direction, margin);
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const bool backward = ray.direction[axis] < 0;
            const float slope = reciprocal_rn(greater(magnitude(ray.direction[axis]), least));
            slabs[axis] = make_slab(ray.origin[axis], margin, backward, slope, slope);
            near_plane[axis] = 2 * static_cast<U32>(axis) + (backward ? 1 : 0);
        }
    }

    static constexpr U32 missed = 0x7fffffffU;

    /// For each child, `missed`, or a key that sorts by where the ray enters: the bits of that
    /// distance, rounded down to make room for the child's slot.
    NANCAST_FN Quad<U32> entry_keys(const Node& node, float t_min, float t_max) const {
        using namespace scalar;
        Quad<float> near[3], far[3];
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            near[axis] = node.planes[near_plane[axis]];
            far[axis] = node.planes[near_plane[axis] ^ 1];
        }
        Quad<U32> keys;
        NANCAST_EACH_CHILD
        for (int slot = 0; slot < node_width; ++slot) {
            float enter = t_min, leave = t_max;
            NANCAST_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                const Slab<float>& slab = slabs[axis];
                enter =
                    greater(fused(near[axis].of[slot], slab.near_slope, slab.near_offset), enter);
                leave = lesser(fused(far[axis].of[slot], slab.far_slope, slab.far_offset), leave);
            }
            const U32 key = (bits_of(enter) & 0x7ffffffcU) | static_cast<U32>(slot);
            keys.of[slot] = enter <= leave ? key : missed;
        }
        return keys;
    }

    static NANCAST_FN U32 slot_of(U32 key) { return key & 3; }
    static NANCAST_FN float entry_of(U32 key) { return scalar::from_bits(key & ~3U); }
};

}  // namespace nancast
