// Whether anything blocks an ao ray or a shadow ray. The order of visits doesn't matter, so nothing
// is sorted.
#pragma once

#include "raycast/kernel/box_test.h"
#include "raycast/kernel/passes/blocker_test.h"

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

    NANCAST_DEVICE bool enters(const Box& box) const {
        Vec3 near, far;
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            near[axis] = backward_[axis] ? box.max[axis] : box.min[axis];
            far[axis] = backward_[axis] ? box.min[axis] : box.max[axis];
        }
        return passes_between(near, far);
    }

    /// Sets `entered` for each child whose box the ray enters, and returns the node's children.
    NANCAST_DEVICE uint4 test(const Node* nodes, U32 number, bool (&entered)[node_width]) const {
        // One 32-bit index for each load costs less than 64-bit addresses do.
        const float4* quads = reinterpret_cast<const float4*>(nodes);
        const U32 first = number * U32(sizeof(Node) / sizeof(float4));
        Vec3 near[node_width], far[node_width];
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            deal(__ldg(quads + (first + backward_[axis]) + 2 * axis), axis, near);
            deal(__ldg(quads + (first + 1 - backward_[axis]) + 2 * axis), axis, far);
        }
        NANCAST_UNROLL
        for (int slot = 0; slot < node_width; ++slot)
            entered[slot] = passes_between(near[slot], far[slot]);
        return __ldg(reinterpret_cast<const uint4*>(quads + first + 6));
    }

private:
    static NANCAST_DEVICE void deal(float4 planes, int axis, Vec3 (&corners)[node_width]) {
        const float each[] = {planes.x, planes.y, planes.z, planes.w};
        NANCAST_UNROLL
        for (int slot = 0; slot < node_width; ++slot) corners[slot][axis] = each[slot];
    }

    static NANCAST_DEVICE float clipped(float distance) {
        return reach == Reach::finite ? __saturatef(distance) : fmaxf(distance, 0);
    }

    /// Compares distances as integers, for which the GPU has a three-way maximum. They sort as the
    /// floats do unless both are negative, and the clipped axis rules that out for an entry.
    NANCAST_DEVICE bool passes_between(Vec3 near, Vec3 far) const {
        int enter[3], leave[3];
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const Slab<float>& slab = slabs_[axis];
            const float in = fmaf(near[axis], slab.near_slope, slab.near_offset);
            const float out = fmaf(far[axis], slab.far_slope, slab.far_offset);
            enter[axis] = __float_as_int(axis == 0 ? clipped(in) : in);
            leave[axis] = __float_as_int(axis == 0 && reach == Reach::finite ? clipped(out) : out);
        }
        return max(max(enter[0], enter[1]), enter[2]) < min(min(leave[0], leave[1]), leave[2]);
    }

    Slab<float> slabs_[3];
    U32 backward_[3];
};

/// The children that a ray has entered and not yet visited. It may start with a whole cut.
class AnyHitStack {
public:
    static constexpr U32 finished = 0xffffffffU;

    /// As a member, this would take the pointer into local memory with it.
    using Room = U32[max_stack_size + warp::size];

    NANCAST_DEVICE explicit AnyHitStack(Room& room) : top_(room) { push(finished); }
    NANCAST_DEVICE void push(U32 child) { *top_++ = child; }
    NANCAST_DEVICE U32 pop() { return *--top_; }

private:
    U32* top_;
};

/// Each turn of the loop visits at most one node and one triangle, so that no lane waits long. A
/// leaf is set aside while it is tested, so that most turns can do both.
template <Reach reach>
NANCAST_DEVICE bool is_blocked_by(const TreeView& tree, AnyHitStack pending, const Ray& ray,
                                  const AnyHitBoxTest<reach>& boxes) {
    constexpr U32 finished = AnyHitStack::finished, no_leaf = 0;
    U32 child = pending.pop(), leaf = no_leaf;
    if (child == finished) return false;
    const BlockerTest test(ray);
    do {
        if (!link::is_leaf(child)) {
            bool entered[node_width];
            const uint4 children = boxes.test(tree.nodes, child, entered);
            if (entered[0]) pending.push(children.x);
            if (entered[1]) pending.push(children.y);
            if (entered[2]) pending.push(children.z);
            child = entered[3] ? children.w : pending.pop();
        }
        if (leaf == no_leaf && link::is_leaf(child) && child != finished) {
            leaf = child;
            child = pending.pop();
        }
        if (leaf != no_leaf) {
            const U32 others = link::count_of(leaf) - 1;
            if (test.blocks(tree.triangles[link::first_of(leaf) + others], ray.t_max)) return true;
            leaf = others > 0 ? leaf - 1 : no_leaf;
        }
    } while (child != finished || leaf != no_leaf);
    return false;
}

NANCAST_DEVICE bool is_in_shadow(const TreeView& tree, const Ray& toward_light) {
    AnyHitStack::Room room;
    AnyHitStack pending(room);
    pending.push(0);
    return is_blocked_by(tree, pending, toward_light, AnyHitBoxTest<Reach::endless>(toward_light));
}

}  // namespace nancast
