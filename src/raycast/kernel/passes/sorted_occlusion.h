// The ao rays of a block's pixels, sorted by direction, so that a warp's rays take much the same
// way through the tree.
#pragma once

#include "raycast/kernel/occlusion.h"
#include "raycast/kernel/passes/occlusion_cut.h"

namespace nancast {

/// Lives in shared memory. Each of the block's threads brings one pixel.
class SortedOcclusion {
public:
    /// How many of this thread's pixel's rays are blocked. `source` counts only if `has_hit`.
    NANCAST_DEVICE U32 count(const TreeView& tree, const FrameSettings& settings, bool has_hit,
                             const OcclusionSource& source) {
        sources_[threadIdx.x] = {source, has_hit};
        blocked_[threadIdx.x] = 0;
        if (!__syncthreads_or(has_hit)) return 0;
        if (threadIdx.x < warp::size) make_cut(tree, settings.diagonal);
        for (U32 first = 0; first < settings.ao_rays; first += rays_per_round) {
            sort_rays(first, has_hit ? min(settings.ao_rays - first, rays_per_round) : 0);
            cast_rays(tree, first, settings.diagonal);
            __syncthreads();
        }
        return blocked_[threadIdx.x];
    }

private:
    static constexpr U32 pixels = occlusion_threads;
    static constexpr U32 rays_per_round = 8;
    static constexpr U32 bins_per_thread = 2;

    struct alignas(16) PixelSource {
        OcclusionSource source;
        bool has_hit;
    };

    struct alignas(4) SortKey {
        unsigned short bin, rank;
    };

    NANCAST_DEVICE void make_cut(const TreeView& tree, float diagonal) {
        Box origins = Box::empty();
        NANCAST_NO_UNROLL
        for (U32 pixel = warp::lane(); pixel < pixels; pixel += warp::size) {
            if (sources_[pixel].has_hit) origins.grow(sources_[pixel].source.origin);
        }
        cut_.make(tree, origins, ao_reach * diagonal);
    }

    /// A direction's bin: its half of the octahedron, then its cell of 16 x 16, along a zigzag
    /// that is two cells wide.
    static NANCAST_DEVICE U32 bin_of(Vec3 d) {
        const float scale = 7.99F * warp::rough_reciprocal(fabsf(d.x) + fabsf(d.y) + fabsf(d.z));
        const U32 column = U32(fmaf(d.x + d.z, scale, 8)) & 15,
                  row = U32(fmaf(d.x - d.z, scale, 8)) & 15;
        return U32(d.y < 0) << 8 | row / 2 << 5 | (row & 2 ? 15 - column : column) << 1 | row % 2;
    }

    /// A counting sort.
    NANCAST_DEVICE void sort_rays(U32 first, U32 own_rays) {
        for (U32 i = 0; i < bins_per_thread; ++i) bins_[threadIdx.x * bins_per_thread + i] = 0;
        __syncthreads();
        const OcclusionSource source = sources_[threadIdx.x].source;
        SortKey keys[rays_per_round];
        NANCAST_NO_UNROLL
        for (U32 i = 0; i < own_rays; ++i) {
            const U32 bin = bin_of(occlusion_direction(source, first + i));
            keys[i] = {static_cast<unsigned short>(bin),
                       static_cast<unsigned short>(atomicAdd(&bins_[bin], 1))};
        }
        __syncthreads();
        if (threadIdx.x < warp::size) turn_counts_into_starts();
        __syncthreads();
        NANCAST_NO_UNROLL
        for (U32 i = 0; i < own_rays; ++i) {
            rays_[bins_[keys[i].bin] + keys[i].rank] =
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
            const U32 batch =
                warp::from_lane(0, warp::lane() == 0 ? atomicAdd(&next_ray_, warp::size) : 0);
            if (batch >= ray_count_) return;
            // Lanes past the last ray repeat it.
            const U32 place = batch + warp::lane();
            const U32 number = rays_[min(place, ray_count_ - 1)], pixel = number % pixels;
            const Ray ray =
                occlusion_ray(sources_[pixel].source, first + number / pixels, diagonal);
            if (cut_.blocks(tree, ray) && place < ray_count_) atomicAdd(&blocked_[pixel], 1);
            __syncwarp();
        }
    }

    PixelSource sources_[pixels];
    U32 blocked_[pixels];
    U32 bins_[bins_per_thread * pixels];
    unsigned short rays_[rays_per_round * pixels];
    U32 ray_count_, next_ray_;
    OcclusionCut cut_;
};

}  // namespace nancast
