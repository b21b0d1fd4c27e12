// Rays that stay close together all take the same way down the top of the tree. A warp takes that
// way once, and the rays then start from the subtrees where it stopped.
#pragma once

#include "raycast/kernel/passes/shapes.h"
#include "raycast/kernel/passes/warp.h"

namespace nancast {

/// A warp tests the children of this many nodes at a step.
constexpr U32 nodes_per_step = warp::size / node_width;

NANCAST_DEVICE Subtree subtree_of(const Node& node, U32 slot) {
    const auto plane = [&](int number) { return node.planes[number].of[slot]; };
    return {{{plane(0), plane(2), plane(4)}, {plane(1), plane(3), plane(5)}},
            node.children.of[slot],
            0};
}

/// Lives in shared memory. Every lane of a warp must take part in making the cut.
class Cutter {
public:
    /// Opens nodes breadth first while their children have room. `reaches(box, distance)` tells
    /// whether any ray may meet a box, and how far off it is.
    template <class Reaches>
    NANCAST_DEVICE void cut_tree(const TreeView& tree, Reaches reaches) {
        const Subtree unused{Box::empty(), link::unused, scalar::infinity()};
        U32 count = tree.triangle_count > 0;
        Subtree own = warp::lane() < count ? Subtree{} : unused;  // The root.
        NANCAST_NO_UNROLL
        for (U32 step = 0; step < most_steps; ++step) {
            const U32 room = min((warp::size - count) / (node_width - 1), nodes_per_step);
            const U32 inner = warp::vote(!link::is_leaf(own.child));
            const U32 opened = min(__popc(inner), room), rank = warp::count_below(inner);
            if (opened == 0 || room < least_room) break;

            const bool opens = !link::is_leaf(own.child) && rank < opened;
            if (opens) nodes_[rank] = own.child;
            count = append(0, warp::lane() < count && !opens, own);

            const bool has_node = warp::lane() / node_width < opened;
            const Node& node = tree.nodes[has_node ? nodes_[warp::lane() / node_width] : 0];
            Subtree child = subtree_of(node, warp::lane() % node_width);
            count = append(count, reaches(child.box, child.distance) && has_node, child);
            own = warp::lane() < count ? cut_.subtrees[warp::lane()] : unused;
            __syncwarp();
        }
        cut_.subtrees[sorted_place(own.distance, count)] = own;
        __syncwarp();
    }

    NANCAST_DEVICE const Cut& cut() const { return cut_; }

private:
    /// Many threads wait for a cut, and steps that come late or open little save them little.
    static constexpr U32 most_steps = 10, least_room = 2;

    static NANCAST_DEVICE U32 sorted_place(float distance, U32 count) {
        const U32 key = (__float_as_uint(distance) & 0x7fffffe0U) | warp::lane();
        U32 further = 0;
        NANCAST_NO_UNROLL
        for (U32 other = 0; other < count; ++other) further += warp::from_lane(other, key) > key;
        return warp::lane() < count ? further : warp::lane();
    }

    NANCAST_DEVICE U32 append(U32 count, bool keeps, const Subtree& subtree) {
        const U32 keepers = warp::vote(keeps);
        if (keeps) cut_.subtrees[count + warp::count_below(keepers)] = subtree;
        __syncwarp();
        return count + __popc(keepers);
    }

    Cut cut_;
    U32 nodes_[nodes_per_step];
};

}  // namespace nancast
