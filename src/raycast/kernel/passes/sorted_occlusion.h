// The ao rays of a block's pixels, sorted by direction, so that a warp's rays take much the same
// way through the tree.
#pragma once

#include "raycast/kernel/occlusion.h"
#include "raycast/kernel/passes/any_hit.h"
#include "raycast/kernel/passes/shapes.h"

namespace nancast {

/// Lives in shared memory. Each of the block's threads brings one pixel.
class SortedOcclusion {
public:
    /// How many of this thread's pixel's rays are blocked. `source` counts only if `has_hit`.
    NANCAST_DEVICE U32 count(const TreeView& tree, const FrameSettings& settings, bool has_hit,
                             const OcclusionSource& source) {
        sources_[threadIdx.x] = {source};
        blocked_[threadIdx.x] = 0;
        if (!__syncthreads_or(has_hit)) return 0;
        for (U32 first = 0; first < settings.ao_rays; first += rays_per_round) {
            sort_rays(first, has_hit ? settings.ao_rays - first : 0);
            cast_rays(tree, first, settings.diagonal);
            __syncthreads();
        }
        return blocked_[threadIdx.x];
    }

private:
    static constexpr U32 pixels = occlusion_threads;
    static constexpr U32 rays_per_round = 8;
    static constexpr U32 bins_per_thread = 2;

    struct alignas(16) PaddedSource {
        OcclusionSource source;
    };

    /// A direction's sort key: its octant, then its cell along a zigzag over that octahedron face.
    static NANCAST_DEVICE U32 bin_of(Vec3 d) {
        const float scale = 7.99F * warp::rough_reciprocal(fabsf(d.x) + fabsf(d.y) + fabsf(d.z));
        const U32 row = U32(fabsf(d.x) * scale) & 7, column = U32(fabsf(d.z) * scale) & 7;
        const U32 octant = U32(d.x < 0) | U32(d.y < 0) << 1 | U32(d.z < 0) << 2;
        return octant << 6 | row << 3 | (row % 2 == 1 ? 7 - column : column);
    }

    /// A counting sort.
    NANCAST_DEVICE void sort_rays(U32 first, U32 own_rays) {
        for (U32 i = 0; i < bins_per_thread; ++i) bins_[threadIdx.x * bins_per_thread + i] = 0;
        __syncthreads();
        const OcclusionSource source = sources_[threadIdx.x].source;
        U32 bins[rays_per_round], ranks[rays_per_round];
        NANCAST_UNROLL
        for (U32 i = 0; i < rays_per_round; ++i) {
            if (i >= own_rays) continue;
            bins[i] = bin_of(occlusion_direction(source, first + i));
            ranks[i] = atomicAdd(&bins_[bins[i]], 1);
        }
        __syncthreads();
        if (threadIdx.x < warp::size) turn_counts_into_starts();
        __syncthreads();
        NANCAST_UNROLL
        for (U32 i = 0; i < rays_per_round; ++i) {
            if (i < own_rays)
                rays_[bins_[bins[i]] + ranks[i]] =
                    static_cast<unsigned short>(i * pixels + threadIdx.x);
        }
        __syncthreads();
    }

    NANCAST_DEVICE void turn_counts_into_starts() {
        constexpr U32 share = bins_per_thread * pixels / warp::size;
        U32 starts[share], sum = 0;
        NANCAST_UNROLL
        for (U32 i = 0; i < share; ++i) {
            starts[i] = sum;
            sum += bins_[warp::lane() * share + i];
        }
        const U32 before = warp::sum_below(sum);
        NANCAST_UNROLL
        for (U32 i = 0; i < share; ++i) bins_[warp::lane() * share + i] = before + starts[i];
        if (warp::lane() == warp::size - 1) {
            ray_count_ = before + sum;
            next_ray_ = 0;
        }
    }

    /// Each warp takes the next 32 rays whenever it is free.
    NANCAST_DEVICE void cast_rays(const TreeView& tree, U32 first, float diagonal) {
        for (;;) {
            const U32 batch = __shfl_sync(
                warp::everyone, warp::lane() == 0 ? atomicAdd(&next_ray_, warp::size) : 0, 0);
            if (batch >= ray_count_) return;
            if (batch + warp::lane() < ray_count_) {
                const U32 ray = rays_[batch + warp::lane()], pixel = ray % pixels;
                if (is_blocked<Reach::finite>(tree, occlusion_ray(sources_[pixel].source,
                                                                  first + ray / pixels, diagonal)))
                    atomicAdd(&blocked_[pixel], 1);
            }
            __syncwarp();
        }
    }

    PaddedSource sources_[pixels];
    U32 blocked_[pixels];
    U32 bins_[bins_per_thread * pixels];
    unsigned short rays_[rays_per_round * pixels];
    U32 ray_count_, next_ray_;
};

}  // namespace nancast
