// The traversal of kernel/traversal.h with a node's four children in one SSE register. It finds the
// same hits, but visits nodes in its own order, and so counts another cost.
#pragma once

#include <immintrin.h>

#include <bit>
#include <utility>

#include "raycast/kernel/traversal.h"
#include "raycast/kernel/watertight.h"

#define NANCAST_WITH_FMA __attribute__((target("avx2,fma,bmi")))

namespace nancast::cpu {

/// A kernel with this test gets the `search_tree` below, by argument-dependent lookup.
struct SimdTest : WatertightTest<float> {
    using WatertightTest::WatertightTest;
};

/// BoxTest, with each of its values in all four lanes.
class SimdBoxTest {
public:
    NANCAST_WITH_FMA explicit SimdBoxTest(const Ray& ray) {
        const Lanes direction{ray.direction.x, ray.direction.y, ray.direction.z, 1};
        const Lanes origin{ray.origin.x, ray.origin.y, ray.origin.z, 0};
        const float margin = origin_margin(ray.origin);
        const Lanes slope = 1 / _mm_max_ps(_mm_andnot_ps(_mm_set1_ps(-0.0F), direction),
                                           _mm_set1_ps(direction_floor(ray.direction, margin)));
        const Slab<Lanes> all = make_slab(origin, margin, direction < 0, slope, slope);
        const auto backward = U32(_mm_movemask_ps(_mm_cmplt_ps(direction, _mm_setzero_ps())));
        NANCAST_UNROLL
        for (U32 axis = 0; axis < 3; ++axis) {
            slabs_[axis] = {_mm_set1_ps(all.near_slope[axis]), _mm_set1_ps(all.near_offset[axis]),
                            _mm_set1_ps(all.far_offset[axis]),
                            (2 * axis + (backward >> axis & 1)) * plane_size};
        }
    }

    /// A bit for each child that the ray enters, and the distances at which it does.
    NANCAST_WITH_FMA U32 entered(const Node& node, __m128 t_min, __m128 t_max,
                                 Quad<float>& where) const {
        const auto* planes = reinterpret_cast<const char*>(node.planes);
        __m128 near[3], far[3];
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const WideSlab& slab = slabs_[axis];
            near[axis] = _mm_fmadd_ps(load(planes + slab.near_plane), slab.slope, slab.near);
            far[axis] =
                _mm_fmadd_ps(load(planes + (slab.near_plane ^ plane_size)), slab.slope, slab.far);
        }
        // These give their second operand for a NaN, so a NaN never culls a box.
        const __m128 enter = _mm_max_ps(_mm_max_ps(near[0], near[1]), _mm_max_ps(near[2], t_min));
        const __m128 leave = _mm_min_ps(_mm_min_ps(far[0], far[1]), _mm_min_ps(far[2], t_max));
        _mm_store_ps(where.of, enter);
        return static_cast<U32>(_mm_movemask_ps(_mm_cmple_ps(enter, leave)));
    }

private:
    using Lanes = float __attribute__((vector_size(16)));
    static constexpr size_t plane_size = sizeof(Quad<float>);

    static __m128 load(const char* plane) {
        return _mm_load_ps(reinterpret_cast<const float*>(plane));
    }

    struct WideSlab {
        __m128 slope, near, far;
        size_t near_plane;  ///< In bytes.
    };
    WideSlab slabs_[3];
};

/// The children that a ray has entered and not yet visited.
template <Goal goal>
class SimdStack {
public:
    /// Gives the child to visit now, of the two or more in `slots`, and keeps the others.
    NANCAST_FN U32 choose(const Node& node, U32 slots, const Quad<float>& enter) {
        const auto lowest = [&] {
            const int slot = std::countr_zero(slots);
            return Entry{enter.of[slot], node.children.of[slot]};
        };
        Entry* const first = top_;
        Entry next = lowest();
        slots &= slots - 1;
        do {
            Entry other = lowest();
            slots &= slots - 1;
            Entry* place = top_++;
            // Where any hit will do, sorting costs more than it saves.
            if constexpr (goal == Goal::nearest) {
                if (other.enter < next.enter) std::swap(other, next);
                for (; place != first && place[-1].enter < other.enter; --place) *place = place[-1];
            }
            *place = other;
        } while (slots != 0);
        return next.child;
    }

    /// Skips children that the ray enters beyond `t_max`. Returns false when none is left.
    NANCAST_FN bool pop(float t_max, U32& child) {
        while (top_ != entries_) {
            child = (--top_)->child;
            if (goal == Goal::any || top_->enter <= t_max) return true;
        }
        return false;
    }

private:
    struct Entry {
        float enter;
        U32 child;
    };
    Entry entries_[max_stack_size];
    Entry* top_ = entries_;
};

template <Goal goal>
NANCAST_WITH_FMA __attribute__((flatten)) void search_tree(const TreeView& tree, const Ray& ray,
                                                           Search<SimdTest, goal>& search) {
    const SimdBoxTest boxes(ray);
    const __m128 t_min = _mm_set1_ps(search.t_min());
    const Node* const nodes = tree.nodes;
    SimdStack<goal> pending;
    U32 child = 0;
    for (;;) {
        const __m128 t_max = _mm_set1_ps(search.t_max());
        while (!link::is_leaf(child)) {
            const Node& node = nodes[child];
            Quad<float> enter;
            const U32 slots = boxes.entered(node, t_min, t_max, enter);
            if (slots == 0) {
                if (!pending.pop(search.t_max(), child)) return;
            } else if ((slots & (slots - 1)) == 0) {
                child = node.children.of[std::countr_zero(slots)];
            } else {
                child = pending.choose(node, slots, enter);
            }
        }
        const LeafTriangle* leaf = tree.triangles + link::first_of(child);
        for (U32 i = 0; i < link::count_of(child); ++i) {
            if (search.visit(leaf[i])) return;
        }
        if (!pending.pop(search.t_max(), child)) return;
    }
}

}  // namespace nancast::cpu
