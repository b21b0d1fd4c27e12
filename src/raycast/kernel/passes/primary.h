// Primary rays, a tile to a warp. The lanes first walk the tree for the tile's beam, 32 boxes at a
// step; then each takes a triangle and finds the pixels that it may cover; then each takes a
// pixel and runs the watertight test on those triangles alone.
#pragma once

#include "raycast/kernel/passes/beam.h"
#include "raycast/kernel/traversal.h"
#include "raycast/kernel/watertight.h"

namespace nancast {

/// A warp's shared memory.
struct TileLists {
    static constexpr U32 node_capacity = 192;

    U32 nodes[node_capacity];                         ///< A stack, with the nearest on top.
    U32 triangles[warp::size * (max_leaf_size + 1)];  ///< Places in `TreeView::triangles`.
};

class TileCaster {
public:
    NANCAST_DEVICE TileCaster(const TreeView& tree, const FrameSettings& settings,
                              PixelPosition pixel, U32 sample, TileLists& lists)
        : tree_(tree),
          settings_(settings),
          pixel_(pixel),
          sample_(sample),
          lists_(lists),
          beam_(
              settings,
              {pixel.x - int(warp::lane() % tile_width), pixel.y - int(warp::lane() / tile_width)},
              sample) {}

    /// The hit of this lane's pixel.
    NANCAST_DEVICE PixelHit cast() {
        if (warp::lane() == 0) lists_.nodes[0] = 0;
        __syncwarp();
        node_count_ = tree_.triangle_count > 0;
        gather_triangles(1);
        if (node_count_ == 0 && triangle_count_ == 0) return {scalar::infinity(), no_triangle};

        PixelSearch search(camera_ray(settings_, pixel_, sample_));
        for (gather_triangles(least_batch); triangle_count_ > 0; gather_triangles(least_batch))
            visit_triangles(search);
        if (node_count_ > 0) search_tree(tree_, camera_ray(settings_, pixel_, sample_), search);
        return pixel_hit(search.result());
    }

private:
    using PixelSearch = Search<WatertightTest<float>, Goal::nearest>;
    static constexpr U32 nodes_per_step = warp::size / node_width;

    /// Triangles are tested once half a warp of them is ready, since early hits shorten the beam.
    static constexpr U32 least_batch = 16;

    /// Where triangles are much smaller than pixels, a beam meets far more of them than its rays
    /// do. After this many steps, each ray finishes alone.
    static constexpr U32 most_steps = 48;

    NANCAST_DEVICE void gather_triangles(U32 wanted) {
        while (node_count_ > 0 && triangle_count_ < wanted && steps_ < most_steps &&
               node_count_ + warp::size <= TileLists::node_capacity)
            visit_nodes();
    }

    /// Replaces the top nodes of the stack by the children that the beam enters, in order of entry.
    NANCAST_DEVICE void visit_nodes() {
        ++steps_;
        const U32 slot = warp::lane() % node_width, taken = min(node_count_, nodes_per_step);
        node_count_ -= taken;
        const bool has_node = warp::lane() / node_width < taken;
        const Node& node =
            tree_.nodes[has_node ? lists_.nodes[node_count_ + warp::lane() / node_width] : 0];
        const U32 child = __ldg(&node.children.of[slot]);
        float entry;
        const bool entered = beam_.enters(node, slot, t_max_, entry) && has_node;
        const bool is_inner = entered && !link::is_leaf(child);

        const int key = is_inner ? (__float_as_int(entry) & 0x7ffffffc) | int(slot) : -1;
        U32 further = 0;
        NANCAST_UNROLL
        for (int other = 1; other < node_width; ++other)
            further += __shfl_xor_sync(warp::everyone, key, other) > key;
        const U32 inner = warp::vote(is_inner);
        __syncwarp();
        if (is_inner)
            lists_.nodes[node_count_ + __popc(inner & ((1U << (warp::lane() - slot)) - 1)) +
                         further] = child;
        node_count_ += __popc(inner);
        list_triangles(entered && link::is_leaf(child), child);
        __syncwarp();
    }

    NANCAST_DEVICE void list_triangles(bool has_leaf, U32 leaf) {
        const U32 leaves = warp::vote(has_leaf);
        if (leaves == 0) return;
        const U32 odd = warp::vote(has_leaf && (leaf & 1) != 0),
                  large = warp::vote(has_leaf && (leaf & 2) != 0);
        U32* place = lists_.triangles + triangle_count_ + warp::count_below(leaves) +
                     warp::count_below(odd) + 2 * warp::count_below(large);
        NANCAST_UNROLL
        for (U32 i = 0; i < max_leaf_size; ++i) {
            if (has_leaf && i < link::count_of(leaf)) place[i] = link::first_of(leaf) + i;
        }
        triangle_count_ += __popc(leaves) + __popc(odd) + 2 * __popc(large);
    }

    NANCAST_DEVICE void visit_triangles(PixelSearch& search) {
        const U32 taken = min(triangle_count_, warp::size);
        triangle_count_ -= taken;
        const U32* batch = lists_.triangles + triangle_count_;
        const U32 covered =
            beam_.coverage(tree_.triangles[batch[min(warp::lane(), taken - 1)]].triangle());
        for (U32 candidates = warp::transpose(warp::lane() < taken ? covered : 0);
             candidates != 0;) {
            const U32 last = 31 - __clz(candidates);
            candidates ^= 1U << last;
            search.visit(tree_.triangles[batch[last]]);
        }
        t_max_ =
            fminf(t_max_, __uint_as_float(warp::largest(__float_as_uint(fabsf(search.t_max())))));
    }

    const TreeView& tree_;
    const FrameSettings& settings_;
    PixelPosition pixel_;
    U32 sample_;
    TileLists& lists_;
    Beam beam_;
    U32 node_count_ = 0, triangle_count_ = 0, steps_ = 0;
    float t_max_ = 0x1.fffffep127F;  ///< Beyond this, every ray of the tile has hit.
};

}  // namespace nancast
