// Whether anything blocks an ao ray or a shadow ray. The order of visits doesn't matter, so nothing
// is sorted.
#pragma once

#include "raycast/kernel/box_test.h"
#include "raycast/kernel/passes/warp.h"
#include "raycast/kernel/watertight.h"

namespace nancast {

enum class Reach { finite, endless };

/// BoxTest, with its margins, for a ray of unit direction. Along a finite ray, distances are shares
/// of its length, so that a saturating multiply-add clips to it for free.
template <Reach reach>
class AnyHitBoxTest {
public:
    NANCAST_DEVICE explicit AnyHitBoxTest(const Ray& ray) {
        const float margin = origin_margin(ray.origin);
        const float unit = reach == Reach::finite ? ray.t_max : 1;
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const bool backward = ray.direction[axis] < 0;
            const float slope =
                warp::rough_reciprocal(fmaxf(fabsf(ray.direction[axis]), least_tilt) * unit);
            slabs_[axis] = make_slab(ray.origin[axis], margin, backward, slope, slope);
            backward_[axis] = backward;
        }
    }

    /// Sets `entered` for each child whose box the ray enters, and returns the node's children.
    NANCAST_DEVICE uint4 test(const Node* nodes, U32 number, bool (&entered)[node_width]) const {
        // One 32-bit index for each load costs less than 64-bit addresses do.
        const float4* quads = reinterpret_cast<const float4*>(nodes);
        const U32 first = number * U32(sizeof(Node) / sizeof(float4));
        int enter[3][node_width], leave[3][node_width];
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const Slab<float>& slab = slabs_[axis];
            distances(__ldg(quads + (first + backward_[axis]) + 2 * axis), slab.near_slope,
                      slab.near_offset, axis == 0, enter[axis]);
            distances(__ldg(quads + (first + 1 - backward_[axis]) + 2 * axis), slab.far_slope,
                      slab.far_offset, axis == 0 && reach == Reach::finite, leave[axis]);
        }
        NANCAST_UNROLL
        for (int slot = 0; slot < node_width; ++slot) {
            entered[slot] = max(max(enter[0][slot], enter[1][slot]), enter[2][slot]) <
                            min(min(leave[0][slot], leave[1][slot]), leave[2][slot]);
        }
        return __ldg(reinterpret_cast<const uint4*>(quads + first + 6));
    }

private:
    static NANCAST_DEVICE float clipped(float distance) {
        return reach == Reach::finite ? __saturatef(distance) : fmaxf(distance, 0);
    }

    /// Gives the distances' bits as integers, for which the GPU has a three-way maximum. They sort
    /// as the floats do unless both are negative, and the clipped axis rules that out for an entry.
    static NANCAST_DEVICE void distances(float4 planes, float slope, float offset, bool clip,
                                         int (&bits)[node_width]) {
        const float each[] = {planes.x, planes.y, planes.z, planes.w};
        NANCAST_UNROLL
        for (int slot = 0; slot < node_width; ++slot) {
            const float distance = fmaf(each[slot], slope, offset);
            bits[slot] = __float_as_int(clip ? clipped(distance) : distance);
        }
    }

    Slab<float> slabs_[3];
    U32 backward_[3];
};

/// Each turn of the loop visits at most one node and one triangle, so that no lane waits long.
template <Reach reach>
NANCAST_DEVICE bool is_blocked(const TreeView& tree, const Ray& ray) {
    constexpr U32 finished = 0xffffffffU;
    const AnyHitBoxTest<reach> boxes(ray);
    const WatertightTest<float> test(ray);
    U32 stack[max_stack_size];
    U32* top = stack;
    *top++ = finished;
    for (U32 child = 0; child != finished;) {
        if (!link::is_leaf(child)) {
            bool entered[node_width];
            const uint4 children = boxes.test(tree.nodes, child, entered);
            if (entered[0]) *top++ = children.x;
            if (entered[1]) *top++ = children.y;
            if (entered[2]) *top++ = children.z;
            child = entered[3] ? children.w : *--top;
        }
        if (link::is_leaf(child) && child != finished) {
            const U32 others = link::count_of(child) - 1;
            Hit hit;
            if (test(tree.triangles[link::first_of(child) + others], hit) && hit.t >= 0 &&
                hit.t <= ray.t_max)
                return true;
            child = others > 0 ? child - 1 : *--top;
        }
    }
    return false;
}

}  // namespace nancast
