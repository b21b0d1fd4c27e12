// Ao rays are short, and those of neighbouring pixels start close together, so they share a cut.
#pragma once

#include "raycast/kernel/passes/any_hit.h"
#include "raycast/kernel/passes/beam.h"
#include "raycast/kernel/passes/cut.h"

namespace nancast {

/// Lives in a block's shared memory. Every lane of a warp must take part in each call.
class OcclusionCut {
public:
    /// For rays of length `reach`, each of which starts in some lane's `own_origins`.
    NANCAST_DEVICE void make(const TreeView& tree, const Box& own_origins, float reach) {
        const Box origins = with_origin_margin(
            {warp::bounds(own_origins.min).min, warp::bounds(own_origins.max).max});
        if (warp::lane() == 0) origins_ = origins;
        cutter_.cut_tree(tree, [&](const Box& box, float& distance) {
            const Vec3 apart = vector::greater(box.min - origins.max, origins.min - box.max);
            // As shares of the reach, the squares stay in range.
            const Vec3 gap = vector::greater(apart, Vec3{0, 0, 0}) * warp::rough_reciprocal(reach);
            const float share = math::length(gap);
            distance = share * reach;
            return !(share > 1.001F);
        });
    }

    /// The warp first culls the cut for all of its rays at once, so they should point much the same
    /// way. The furthest subtree ends on top of the stack, since near ones seldom block a ray.
    NANCAST_DEVICE bool blocks(const TreeView& tree, const Ray& ray) const {
        const Cut& cut = cutter_.cut();
        const Beam beam(origins_, warp::bounds(ray.direction), 1);
        float distance;
        U32 met = warp::vote(beam.enters(cut.subtrees[warp::lane()].box, ray.t_max, distance));
        if (met == 0) return false;

        const AnyHitBoxTest<Reach::finite> boxes(ray);
        AnyHitStack::Room room;
        AnyHitStack pending(room);
        do {
            const Subtree subtree = cut.subtrees[take_last_bit(met)];
            if (boxes.enters(subtree.box)) pending.push(subtree.child);
        } while (met != 0);
        return is_blocked_by(tree, pending, ray, boxes);
    }

private:
    Box origins_;
    Cutter cutter_;
};

}  // namespace nancast
