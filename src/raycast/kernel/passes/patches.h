// The list of patches: how it is made, and which thread then gets which of its pixels.
#pragma once

#include "raycast/kernel/passes/cut.h"
#include "raycast/kernel/passes/frustum.h"

namespace nancast {

/// A warp lists one patch, with a cut that serves every sample. Patches whose cuts are not all
/// leaves go to the front, since a launch would otherwise end by waiting for their slow tiles.
NANCAST_DEVICE void list_patch(const FrameData& data, const FrameSettings& settings, U32 number,
                               Cutter& cutter, const PatchList& list) {
    const U32 columns = pieces(U32(data.region.width), Patch::width);
    const PixelPosition corner{int(number % columns * Patch::width),
                               int(number / columns * Patch::height)};
    // The border holds the samples that lie off a pixel's centre.
    const Region pixels{data.region.x + corner.x - 1, data.region.y + corner.y - 1,
                        Patch::width + 2, Patch::height + 2};
    const Beam beam = Frustum(settings, pixels, 0).beam();
    cutter.cut_tree(data.tree, [&](const Box& box, float& distance) {
        return beam.enters(box, scalar::infinity(), distance);
    });

    const Subtree own = cutter.cut().subtrees[warp::lane()];
    const bool is_slow = warp::vote(!link::is_leaf(own.child)) != 0;
    U32 place = 0;
    if (warp::lane() == 0) {
        place = is_slow ? atomicAdd(&list.filled->front, 1)
                        : patch_count(data.region) - 1 - atomicAdd(&list.filled->back, 1);
        list.patches[place].corner = corner;
    }
    list.patches[warp::from_lane(0, place)].cut.subtrees[warp::lane()] = own;
}

/// A thread's pixel. Threads fill one patch after another, each in `tiled` order.
struct PatchPixel {
    NANCAST_DEVICE PatchPixel(const PatchList& list, const Region& region, U32 thread)
        : patch(list.patches[thread / Patch::area]) {
        const PixelPosition corner = patch.corner;
        const Region whole{corner.x, corner.y, Patch::width, Patch::height};
        pixel_of_thread(Order::tiled, whole, thread % Patch::area, position);
        is_inside = position.x < region.width && position.y < region.height;
        position = {region.x + position.x, region.y + position.y};
    }

    const Patch& patch;
    PixelPosition position;
    bool is_inside;  ///< False where the patch overhangs the region.
};

}  // namespace nancast
