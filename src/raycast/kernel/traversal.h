// The plain traversal: one ray, one thread.
#pragma once

#include "raycast/kernel/box_test.h"

namespace nancast {

enum class Goal { nearest, any };

/// Keeps the best of the hits that `Test` accepts. `Test` is made from a ray, and called with a
/// LeafTriangle and a Hit.
template <class Test, Goal goal>
class Search {
public:
    NANCAST_FN explicit Search(const Ray& ray)
        : test_(ray),
          t_min_(ray.t_min > 0 ? ray.t_min : 0.0F),
          best_{{ray.t_max, 0, 0}, no_triangle, 0} {}

    NANCAST_FN float t_min() const { return t_min_; }
    NANCAST_FN float t_max() const { return best_.hit.t; }
    NANCAST_FN const Intersection& result() const { return best_; }
    NANCAST_FN U32& steps() { return best_.cost; }

    /// True when the search is over.
    NANCAST_FN bool visit(const LeafTriangle& triangle) {
        ++steps();
        Hit hit;
        if (!test_(triangle, hit)) return false;
        const int id = triangle.axes[0].id;
        // Only a user's test accepts a NaN, which no later hit could be compared with.
        const bool broken = Test::is_users && scalar::is_nan(hit.t);
        if (!broken && !improves(hit.t, id)) return false;
        best_.hit = hit;
        best_.triangle = id;
        return broken || goal == Goal::any;
    }

private:
    /// Equal distances go to the lower number, so the order of visits doesn't matter.
    NANCAST_FN bool improves(float t, int id) const {
        const bool wins_tie = static_cast<U32>(id) < static_cast<U32>(best_.triangle);
        return t >= t_min_ && (t < t_max() || (t == t_max() && wins_tie));
    }

    Test test_;
    float t_min_;
    Intersection best_;
};

/// The children that a ray has entered and not yet visited.
class PendingChildren {
public:
    struct alignas(8) Entry {
        U32 key, child;
    };

    /// As a member, the array would take the count into local memory with it.
    NANCAST_FN explicit PendingChildren(Entry (&room)[max_stack_size]) : entries_(room) {}

    NANCAST_FN void push(const Node& node, U32 key) {
        entries_[size_++] = {key, node.children.of[BoxTest::slot_of(key)]};
    }

    /// A leaf's link that no tree has.
    static constexpr U32 none = 0xffffffffU;

    /// Skips children that the ray enters beyond `t_max`. Gives `none` when none is left.
    NANCAST_FN U32 pop(float t_max) {
        while (size_ > 0) {
            const Entry entry = entries_[--size_];
            if (BoxTest::entry_of(entry.key) <= t_max) return entry.child;
        }
        return none;
    }

private:
    Entry* entries_;
    int size_ = 0;
};

NANCAST_FN void put_in_order(U32& first, U32& second) {
    const U32 lower = first < second ? first : second;
    second = first < second ? second : first;
    first = lower;
}

NANCAST_FN void sort_keys(Quad<U32>& keys) {
    put_in_order(keys.of[0], keys.of[1]);
    put_in_order(keys.of[2], keys.of[3]);
    put_in_order(keys.of[0], keys.of[2]);
    put_in_order(keys.of[1], keys.of[3]);
    put_in_order(keys.of[1], keys.of[2]);
}

/// Goes down from `child` to the next leaf that the ray enters, or to `PendingChildren::none`. Keep
/// the loop to one exit: with a `return` in it, a GPU's frame takes up to 1.75 times as long.
NANCAST_LIBRARY_FN U32 find_leaf(const TreeView& tree, const BoxTest& boxes, float t_min,
                                 float t_max, PendingChildren& pending, U32 child, U32& steps) {
    while (!link::is_leaf(child)) {
        ++steps;
        const Node& node = tree.nodes[child];
        Quad<U32> keys = boxes.entry_keys(node, t_min, t_max);
        sort_keys(keys);
        if (keys.of[0] == BoxTest::missed) {
            child = pending.pop(t_max);
            continue;
        }
        if (keys.of[1] != BoxTest::missed) {
            if (keys.of[3] != BoxTest::missed) pending.push(node, keys.of[3]);
            if (keys.of[2] != BoxTest::missed) pending.push(node, keys.of[2]);
            pending.push(node, keys.of[1]);
        }
        child = node.children.of[BoxTest::slot_of(keys.of[0])];
    }
    return child;
}

template <class Test, Goal goal>
NANCAST_FN void search_tree(const TreeView& tree, const Ray& ray, Search<Test, goal>& search) {
    const BoxTest boxes(ray);
    PendingChildren::Entry room[max_stack_size];
    PendingChildren pending(room);
    for (U32 child = 0;; child = pending.pop(search.t_max())) {
        child =
            find_leaf(tree, boxes, search.t_min(), search.t_max(), pending, child, search.steps());
        if (child == PendingChildren::none) return;
        const LeafTriangle* leaf = tree.triangles + link::first_of(child);
        NANCAST_NO_UNROLL
        for (U32 i = 0; i < link::count_of(child); ++i) {
            if (search.visit(leaf[i])) return;
        }
    }
}

template <class Test, Goal goal, bool all_pairs>
NANCAST_FN Intersection search_scene(const TreeView& tree, const Ray& ray) {
    Search<Test, goal> search(ray);
    if (!is_traceable(ray) || tree.triangle_count == 0) return search.result();
    if constexpr (all_pairs) {
        NANCAST_NO_UNROLL
        for (U32 i = 0; i < tree.triangle_count; ++i) {
            if (search.visit(tree.triangles[i])) break;
        }
    } else {
        search_tree(tree, ray, search);
    }
    return search.result();
}

/// A search that calls none of the user's code.
template <class Test, Goal goal, bool all_pairs>
NANCAST_LIBRARY_FN Intersection built_in_search(const TreeView& tree, const Ray& ray) {
    return search_scene<Test, goal, all_pairs>(tree, ray);
}

/// `Code` chooses the triangle test and whether to use the tree; see BuiltInCode.
template <class Code, Goal goal>
NANCAST_FN Intersection cast(const TreeView& tree, const Ray& ray) {
    if constexpr (Code::Test::is_users) {
        return search_scene<typename Code::Test, goal, Code::all_pairs>(tree, ray);
    } else {
        return built_in_search<typename Code::Test, goal, Code::all_pairs>(tree, ray);
    }
}

}  // namespace nancast
