// Primary rays, a tile to a warp. The lanes first walk the tree below a cut for the tile's beam, 32
// boxes at a step; then each takes a triangle and finds the pixels that it may cover; then each
// takes a pixel and runs the watertight test on those triangles alone.
#pragma once

#include "raycast/kernel/passes/frustum.h"
#include "raycast/kernel/passes/ray_pool.h"
#include "raycast/kernel/traversal.h"
#include "raycast/kernel/watertight.h"

namespace nancast {

class TileCaster {
    /// Where triangles are much smaller than pixels, a beam meets far more of them than its rays
    /// do. Past this many steps, or this many waiting nodes, the rays finish in a RayPool.
    static constexpr U32 most_steps = 40, most_nodes = 48;

    struct alignas(8) Candidate {
        U32 place;       ///< In `TreeView::triangles`.
        float distance;  ///< Of its leaf's box.
    };

    /// Both are stacks, with the nearest on top.
    struct Lists {
        U32 nodes[most_nodes + warp::size];
        Candidate triangles[warp::size * (max_leaf_size + 1)];
    };

public:
    /// A warp's shared memory.
    union Memory {
        Lists beam;
        RayPool::Lists pool;
    };

    /// The hit of this lane's pixel.
    static NANCAST_DEVICE PixelHit cast(const TreeView& tree, const FrameSettings& settings,
                                        const Cut& cut, PixelPosition pixel, U32 sample,
                                        Memory& memory) {
        const Subtree start = cut.subtrees[warp::lane()];
        if (warp::vote(!start.box.is_empty()) == 0) return {scalar::infinity(), no_triangle};

        const Region pixels{pixel.x - int(warp::lane() % tile_width),
                            pixel.y - int(warp::lane() / tile_width), tile_width, tile_height};
        TileCaster tile(tree, Frustum(settings, pixels, sample), memory.beam);
        const U32 entered = tile.start_from(start);
        PixelSearch search(camera_ray(settings, pixel, sample));
        while (tile.gather_triangles()) tile.visit_triangles(search);

        const PixelHit hit = pixel_hit(search.result());
        if (tile.node_count_ == 0) return hit;
        __syncwarp();
        return RayPool(tree, camera_ray(settings, pixel, sample), hit, memory.pool)
            .cast(cut, entered);
    }

private:
    using PixelSearch = Search<WatertightTest<float>, Goal::nearest>;

    /// Triangles are tested once half a warp of them is ready, since early hits shorten the beam.
    static constexpr U32 least_batch = 16;

    NANCAST_DEVICE TileCaster(const TreeView& tree, const Frustum& frustum, Lists& lists)
        : tree_(tree), frustum_(frustum), beam_(frustum.beam()), lists_(lists) {}

    /// Returns a bit for each lane whose subtree the beam enters.
    NANCAST_DEVICE U32 start_from(Subtree own) {
        const bool entered = beam_.enters(own.box, t_max_, own.distance);
        const bool is_inner = entered && !link::is_leaf(own.child);
        const U32 inner = warp::vote(is_inner);
        if (is_inner) lists_.nodes[warp::count_below(inner)] = own.child;
        node_count_ = __popc(inner);
        list_triangles(entered && link::is_leaf(own.child), own);
        __syncwarp();
        return warp::vote(entered);
    }

    /// False if there are none.
    NANCAST_DEVICE bool gather_triangles() {
        while (node_count_ > 0 && triangle_count_ < least_batch && steps_ < most_steps &&
               node_count_ <= most_nodes)
            visit_nodes();
        return triangle_count_ > 0;
    }

    /// Replaces the top nodes of the stack by the children that the beam enters, in order of entry.
    NANCAST_DEVICE void visit_nodes() {
        ++steps_;
        const U32 slot = warp::lane() % node_width, taken = min(node_count_, nodes_per_step);
        node_count_ -= taken;
        const bool has_node = warp::lane() / node_width < taken;
        Subtree own = subtree_of(
            tree_.nodes[has_node ? lists_.nodes[node_count_ + warp::lane() / node_width] : 0],
            slot);
        const bool entered = beam_.enters(own.box, t_max_, own.distance) && has_node;
        const bool is_inner = entered && !link::is_leaf(own.child);

        const int key = is_inner ? (__float_as_int(own.distance) & 0x7ffffffc) | int(slot) : -1;
        U32 further = 0;
        NANCAST_UNROLL
        for (int other = 1; other < node_width; ++other)
            further += __shfl_xor_sync(warp::everyone, key, other) > key;
        const U32 inner = warp::vote(is_inner);
        __syncwarp();
        if (is_inner)
            lists_.nodes[node_count_ + __popc(inner & ((1U << (warp::lane() - slot)) - 1)) +
                         further] = own.child;
        node_count_ += __popc(inner);
        list_triangles(entered && link::is_leaf(own.child), own);
        __syncwarp();
    }

    NANCAST_DEVICE void list_triangles(bool has_leaf, const Subtree& leaf) {
        const U32 leaves = warp::vote(has_leaf);
        if (leaves == 0) return;
        const U32 odd = warp::vote(has_leaf && (leaf.child & 1) != 0),
                  large = warp::vote(has_leaf && (leaf.child & 2) != 0);
        Candidate* place = lists_.triangles + triangle_count_ + warp::count_below(leaves) +
                           warp::count_below(odd) + 2 * warp::count_below(large);
        NANCAST_UNROLL
        for (U32 i = 0; i < max_leaf_size; ++i) {
            if (has_leaf && i < link::count_of(leaf.child))
                place[i] = {link::first_of(leaf.child) + i, leaf.distance};
        }
        triangle_count_ += __popc(leaves) + __popc(odd) + 2 * __popc(large);
    }

    NANCAST_DEVICE void visit_triangles(PixelSearch& search) {
        const U32 taken = min(triangle_count_, warp::size);
        triangle_count_ -= taken;
        const Candidate* batch = lists_.triangles + triangle_count_;
        const U32 covered = frustum_.coverage(
            tree_.triangles[batch[min(warp::lane(), taken - 1)].place].triangle());
        for (U32 candidates = warp::transpose(warp::lane() < taken ? covered : 0);
             candidates != 0;) {
            const Candidate candidate = batch[take_last_bit(candidates)];
            if (candidate.distance <= search.t_max())
                search.visit(tree_.triangles[candidate.place]);
        }
        t_max_ = __int_as_float(warp::largest(__float_as_int(fabsf(search.t_max()))));
    }

    const TreeView& tree_;
    Frustum frustum_;
    Beam beam_;
    Lists& lists_;
    U32 node_count_ = 0, triangle_count_ = 0, steps_ = 0;
    float t_max_ = scalar::infinity();  ///< Beyond this, every ray of the tile has hit.
};

}  // namespace nancast
