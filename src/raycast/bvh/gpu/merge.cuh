// The binary tree, bottom-up in one launch. After Benthin, Meister, Barczak, Mehalwal, Tsakok and
// Kensler, "H-PLOC: Hierarchical Parallel Locally-Ordered Clustering" (2024): threads climb the
// radix tree of the Morton codes, and wherever a subtree holds more than half a warp of clusters,
// the warp merges mutual nearest neighbours until it no longer does.
#pragma once

#include "raycast/bvh/gpu/cluster.cuh"

namespace nancast::gpu_build {

constexpr U32 merge_threads = 64;
constexpr U32 half_warp = 16;
constexpr U32 all_lanes = 0xffffffffU;

/// A cluster with no parent yet. If it becomes a right child, its parent's number is `spare` plus
/// the count of triangles.
struct alignas(8) Orphan {
    U32 number;
    U32 spare;
};

struct MergeData {
    const U64* codes;
    Cluster* clusters;
    Orphan* orphans;  ///< Each subtree's lie at the start of its range.
    /// For each split, the far end of the side whose thread arrived first. Starts as all ones.
    U32* meetings;
    U32 count;
    float scale;
};

/// Reads what another multiprocessor may have just written.
template <class T, class Word>
__device__ T load_fresh(const T* source) {
    T value;
    for (U32 i = 0; i < sizeof(T) / sizeof(Word); ++i) {
        reinterpret_cast<Word*>(&value)[i] = __ldcg(reinterpret_cast<const Word*>(source) + i);
    }
    return value;
}

/// A warp's clusters, one for each of its first `count` lanes.
struct WarpClusters {
    Cluster clusters[32];
    Orphan orphans[32];

    /// Moves the clusters that are kept into the lowest lanes, and returns how many there are.
    __device__ U32 pack(bool keeps, const Cluster& cluster, Orphan orphan) {
        const U32 keepers = __ballot_sync(all_lanes, keeps);
        const U32 place = __popc(keepers & ((1U << threadIdx.x % 32) - 1));
        __syncwarp();
        if (keeps) {
            clusters[place] = cluster;
            orphans[place] = orphan;
        }
        __syncwarp();
        return __popc(keepers);
    }

    /// Both clusters of a pair give it the same rank, and no two of a cluster's pairs tie. So the
    /// closest pair of all always choose each other, and every round merges something. Each
    /// pair is ranked by just one of its lanes, so the whole warp must call this.
    __device__ U32 nearest_to(U32 lane, U32 count, float scale) const {
        const Box own = clusters[lane].box;
        U32 best = 0xffffffffU;
        for (U32 gap = 1, after = lane, before = lane; gap <= count / 2; ++gap) {
            after = after + 1 < count ? after + 1 : 0;
            before = before > 0 ? before - 1 : count - 1;
            Cluster both;
            both.box = clusters[after].box;
            both.box.grow(own);
            const U32 rank = (scalar::bits_of(both.area(scale)) & 0x7fffffe0U) | (lane ^ after);
            best = min(best, min(rank, __shfl_sync(all_lanes, rank, before)));
        }
        return lane ^ (best & 31);
    }
};

/// The whole warp merges the clusters of [first, split) and [split, last].
inline __device__ void merge_range(const MergeData& data, WarpClusters& held, U32 first, U32 split,
                                   U32 last) {
    const U32 lane = threadIdx.x % 32;
    const U32 source = lane < half_warp ? first + lane : split + lane - half_warp;
    Orphan orphan{no_cluster, 0};
    if (source < (lane < half_warp ? split : last + 1))
        orphan = load_fresh<Orphan, U64>(data.orphans + source);
    Cluster cluster{};
    if (orphan.number != no_cluster)
        cluster = load_fresh<Cluster, uint4>(data.clusters + orphan.number);
    U32 count = held.pack(orphan.number != no_cluster, cluster, orphan);

    const U32 enough = last - first + 1 == data.count ? 1 : half_warp;
    while (count > enough) {
        const U32 partner = held.nearest_to(lane, count, data.scale);
        const bool mutual = __shfl_sync(all_lanes, partner, partner) == lane && lane < count;
        cluster = held.clusters[lane];
        orphan = held.orphans[lane];
        if (mutual && lane < partner) {
            const Orphan other = held.orphans[partner];
            cluster =
                parent_of(cluster, orphan.number, held.clusters[partner], other.number, data.scale);
            orphan.number = data.count + other.spare;
            data.clusters[orphan.number] = cluster;
        }
        count = held.pack(lane < count && !(mutual && lane > partner), cluster, orphan);
    }
    if (lane < half_warp && first + lane <= last)
        data.orphans[first + lane] = lane < count ? held.orphans[lane] : Orphan{no_cluster, 0};
    __threadfence();
    __syncwarp();
}

/// How high in the radix tree the split between triangles i and i + 1 lies. Equal codes are split
/// by their indices.
inline __device__ U64 split_height(const U64* codes, U32 i) {
    const U64 difference = codes[i] ^ codes[i + 1];
    return difference != 0 ? difference + (1ULL << 32) : i ^ (i + 1);
}

/// Leaves the root in `orphans[0]`.
__global__ void __launch_bounds__(merge_threads) merge_clusters(MergeData data) {
    __shared__ WarpClusters warps[merge_threads / 32];
    U32 first = blockIdx.x * merge_threads + threadIdx.x, last = first, split = 0;
    bool climbs = first < data.count && data.count > 1;
    while (__any_sync(all_lanes, climbs)) {
        if (climbs) {
            const bool is_left =
                first == 0 || (last != data.count - 1 && split_height(data.codes, last) <
                                                             split_height(data.codes, first - 1));
            split = is_left ? last + 1 : first;
            const U32 far_end = atomicExch(data.meetings + split, is_left ? first : last);
            climbs = far_end != no_cluster;
            if (is_left)
                last = far_end;
            else
                first = far_end;
        }
        __threadfence();
        const bool is_root = last - first + 1 == data.count;
        U32 waiting = __ballot_sync(all_lanes, climbs && (last - first >= half_warp || is_root));
        for (; waiting != 0; waiting &= waiting - 1) {
            const auto from_lane = [&](U32 value) {
                return __shfl_sync(all_lanes, value, __ffs(waiting) - 1);
            };
            merge_range(data, warps[threadIdx.x / 32], from_lane(first), from_lane(split),
                        from_lane(last));
        }
        climbs = climbs && !is_root;
    }
}

}  // namespace nancast::gpu_build
