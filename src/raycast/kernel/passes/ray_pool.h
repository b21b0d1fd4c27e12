// The nearest hits of a warp's rays, where they go their own ways through the tree. Any lane takes
// any ray's next visit, so that no lane waits for the longest ray.
#pragma once

#include "raycast/kernel/passes/beam.h"
#include "raycast/kernel/passes/cut.h"
#include "raycast/kernel/traversal.h"
#include "raycast/kernel/watertight.h"

namespace nancast {

class RayPool {
    /// A child that the ray of some lane has entered.
    struct Visit {
        U32 child, ray;
    };

    template <U32 capacity>
    struct Visits {
        U32 children[capacity];
        unsigned char rays[capacity];

        NANCAST_DEVICE void push(U32& count, bool has_visit, Visit visit) {
            const U32 pushers = warp::vote(has_visit), place = count + warp::count_below(pushers);
            if (has_visit) {
                children[place] = visit.child;
                rays[place] = static_cast<unsigned char>(visit.ray);
            }
            count += __popc(pushers);
        }

        /// Lanes from `taken` on get a copy of the last visit.
        NANCAST_DEVICE Visit pop(U32& count, U32 taken) const {
            count -= taken;
            const U32 place = count + min(warp::lane(), taken - 1);
            return {children[place], rays[place]};
        }
    };

    static constexpr U32 node_capacity = 288, leaf_capacity = warp::size * (node_width + 1);

public:
    /// A warp's shared memory.
    struct Lists {
        U64 nearest[warp::size];  ///< Each ray's `key_of`.
        Visits<node_capacity> nodes;
        Visits<leaf_capacity> leaves;
    };

    /// The rays must share their origin. `known` is the nearest hit so far of this lane's.
    NANCAST_DEVICE RayPool(const TreeView& tree, const Ray& ray, PixelHit known, Lists& lists)
        : tree_(tree), ray_(ray), lists_(lists) {
        lists_.nearest[warp::lane()] = key_of(known);
    }

    /// Searches the subtrees whose bits are set, from the last to the first.
    NANCAST_DEVICE PixelHit cast(const Cut& cut, U32 subtrees) {
        for (;;) {
            __syncwarp();
            if (leaf_count_ >= warp::size || (leaf_count_ > 0 && node_count_ == 0)) {
                visit_leaves();
            } else if (node_count_ < warp::size && subtrees != 0) {
                const Subtree subtree = cut.subtrees[take_last_bit(subtrees)];
                offer(subtree, warp::lane(), beam_of(warp::lane()), true);
            } else if (node_count_ == 0) {
                return hit_of(warp::lane());
            } else if (node_room() > 0) {
                visit_nodes();
            } else {
                return cast_alone();
            }
        }
    }

private:
    /// Sorts by distance and then by triangle. The last bit keeps the sign of a zero distance.
    static NANCAST_DEVICE U64 key_of(PixelHit hit) {
        const U32 bits = __float_as_uint(hit.t);
        return U64(bits & 0x7fffffffU) << 32 | U32(hit.triangle) << 1 | bits >> 31;
    }

    NANCAST_DEVICE PixelHit hit_of(U32 ray) const {
        const U64 key = lists_.nearest[ray];
        return {__uint_as_float(U32(key >> 32) | U32(key) << 31), int(U32(key)) >> 1};
    }

    NANCAST_DEVICE Beam beam_of(U32 ray) const {
        const Vec3 direction = warp::from_lane(ray, ray_.direction);
        return {with_origin_margin({ray_.origin, ray_.origin}), {direction, direction}, 1};
    }

    NANCAST_DEVICE void offer(Subtree subtree, U32 ray, const Beam& beam, bool is_wanted) {
        const bool entered = beam.enters(subtree.box, hit_of(ray).t, subtree.distance) && is_wanted;
        lists_.leaves.push(leaf_count_, entered && link::is_leaf(subtree.child),
                           {subtree.child, ray});
        lists_.nodes.push(node_count_, entered && !link::is_leaf(subtree.child),
                          {subtree.child, ray});
    }

    /// How many nodes may be replaced by their children.
    NANCAST_DEVICE U32 node_room() const {
        return (node_capacity - node_count_) / (node_width - 1);
    }

    NANCAST_DEVICE void visit_nodes() {
        const U32 taken = min(min(node_count_, warp::size), node_room());
        const Visit visit = lists_.nodes.pop(node_count_, taken);
        const Node node = tree_.nodes[visit.child];
        const Beam beam = beam_of(visit.ray);
        __syncwarp();
        NANCAST_UNROLL
        for (U32 slot = 0; slot < node_width; ++slot)
            offer(subtree_of(node, slot), visit.ray, beam, warp::lane() < taken);
    }

    NANCAST_DEVICE void visit_leaves() {
        const U32 taken = min(leaf_count_, warp::size);
        const Visit visit = lists_.leaves.pop(leaf_count_, taken);
        const WatertightTest<float> test({ray_.origin, warp::from_lane(visit.ray, ray_.direction)});
        NANCAST_NO_UNROLL
        for (U32 i = 0; warp::lane() < taken && i < link::count_of(visit.child); ++i) {
            const LeafTriangle& triangle = tree_.triangles[link::first_of(visit.child) + i];
            Hit hit;
            if (test(triangle, hit) && hit.t >= 0)
                atomicMin(&lists_.nearest[visit.ray], key_of({hit.t, triangle.axes[0].id}));
        }
    }

    /// The stack fills only where every ray meets very many boxes, and no lane then waits long.
    NANCAST_DEVICE PixelHit cast_alone() const {
        const Ray ray{ray_.origin, ray_.direction, 0, hit_of(warp::lane()).t};
        Search<WatertightTest<float>, Goal::nearest> search(ray);
        search_tree(tree_, ray, search);
        return pixel_hit(search.result());
    }

    const TreeView& tree_;
    Ray ray_;
    Lists& lists_;
    U32 node_count_ = 0, leaf_count_ = 0;
};

}  // namespace nancast
