#pragma once

#include "raycast/kernel/tree.h"

namespace nancast {

/// A ray made ready for the slab test, which errs only toward a hit.
struct BoxTest {
    float inverse[3];
    float near_offset[3];
    float far_offset[3];
    U32 near_plane[3];  ///< Into `Node::planes`; the far plane is this ^ 1.

    NANCAST_FN explicit BoxTest(const Ray& ray) {
        using namespace scalar;
        const float margin = mul_rn(vector::largest_magnitude(ray.origin), box_margin);
        // A zero in the direction would give 0 * Inf. The margin covers so slight a tilt.
        const float least = greater(mul_rn(vector::largest_magnitude(ray.direction), 0x1p-26F),
                                    fused(margin, 0x1p-100F, 0x1p-126F));
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const bool backward = ray.direction[axis] < 0;
            const float slope = reciprocal_rn(greater(magnitude(ray.direction[axis]), least));
            const float start = backward ? ray.origin[axis] : -ray.origin[axis];
            inverse[axis] = backward ? -slope : slope;
            near_offset[axis] = mul_rn(sub_rn(start, margin), slope);
            far_offset[axis] = mul_rn(add_rn(start, margin), slope);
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
                enter =
                    greater(fused(near[axis].of[slot], inverse[axis], near_offset[axis]), enter);
                leave = lesser(fused(far[axis].of[slot], inverse[axis], far_offset[axis]), leave);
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
