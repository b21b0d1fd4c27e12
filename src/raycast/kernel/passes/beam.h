// Many rays, tested against a box at once by interval arithmetic. The test errs only toward a hit.
#pragma once

#include "raycast/kernel/box_test.h"
#include "raycast/kernel/passes/warp.h"

namespace nancast {

/// Every ray that starts in one box and has its direction in another.
class Beam {
public:
    /// Both boxes must have their margins. No direction may be shorter than `shortest`, so that
    /// distances along the beam are never too large.
    NANCAST_DEVICE Beam(const Box& origins, const Box& directions, float shortest)
        : origins_(origins) {
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            lower_slope_[axis] = shortest * warp::rough_reciprocal(directions.max[axis]);
            upper_slope_[axis] = shortest * warp::rough_reciprocal(directions.min[axis]);
        }
    }

    /// Whether the beam meets a box before `t_max`, and where.
    NANCAST_DEVICE bool enters(const Box& box, float t_max, float& enter) const {
        float leave = fminf(t_max, 0x1.fffffep127F);  // An empty box is entered at +Inf.
        enter = 0;
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            // A NaN from 0 * Inf is ignored. A beam that spreads both ways along an axis enters
            // from either side, and never leaves.
            const float lower = (box.min[axis] - origins_.max[axis]) * lower_slope_[axis];
            const float upper = (box.max[axis] - origins_.min[axis]) * upper_slope_[axis];
            if (lower_slope_[axis] > 0)
                enter = fmaxf(enter, lower);
            else
                leave = fminf(leave, lower);
            if (upper_slope_[axis] > 0)
                leave = fminf(leave, upper);
            else
                enter = fmaxf(enter, upper);
        }
        return enter <= leave;
    }

private:
    Box origins_;
    Vec3 lower_slope_, upper_slope_;  ///< Of the first rays to pass a lower or an upper plane.
};

/// The origins of a beam, widened as a single ray's is.
NANCAST_DEVICE Box with_origin_margin(const Box& origins) {
    const float margin = fmaxf(origin_margin(origins.min), origin_margin(origins.max));
    return {origins.min - margin, origins.max + margin};
}

}  // namespace nancast
