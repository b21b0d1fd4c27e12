// The shapes of blocks and buffers, for the passes and for their launcher.
#pragma once

#include "raycast/kernel/order.h"

namespace nancast {

constexpr U32 patches_per_block = 4;
constexpr U32 patch_threads = 32 * patches_per_block;  ///< A warp lists a patch.
constexpr U32 primary_threads = 128;                   ///< Four tiles of a patch.
constexpr U32 occlusion_threads = 256;                 ///< In `morton` order: one cell.

/// A node's child, as seen from where some rays start.
struct alignas(16) Subtree {
    Box box;
    U32 child;
    float distance;  ///< No ray meets the box sooner.
};

/// Subtrees that hold all that some rays can hit, one for each lane of a warp. The furthest comes
/// first. Those that are not needed come last, and have empty boxes.
struct Cut {
    Subtree subtrees[32];
};

/// Pixels whose camera rays start from the same cut.
struct Patch {
    static constexpr U32 width = 32, height = 16, area = width * height;

    Cut cut;
    PixelPosition corner;  ///< Measured from the region's.
};

NANCAST_FN U32 patch_count(const Region& region) {
    return pieces(U32(region.width), Patch::width) * pieces(U32(region.height), Patch::height);
}

/// A region's patches, in the order in which their rays are cast. It is filled from both ends.
struct PatchList {
    struct Filled {
        U32 front, back;
    };

    Patch* patches;
    Filled* filled;  ///< Starts as zeros.
};

}  // namespace nancast
