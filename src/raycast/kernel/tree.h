// The four-wide bounding volume hierarchy, as every device stores it.
#pragma once

#include "raycast/kernel/box.h"
#include "raycast/kernel/ray.h"

namespace nancast {

constexpr int node_width = 4;
constexpr U32 max_leaf_size = 4;

/// Both builders keep to this many levels of nodes, so a traversal's stack can't overflow.
constexpr int max_tree_depth = 32;
constexpr int max_stack_size = (node_width - 1) * max_tree_depth + 1;

/// Boxes grow by this share of their largest coordinate, and rays by this share of their origin's.
/// That exceeds the rounding of the box and triangle tests together, so no hit depends on the tree.
constexpr float box_margin = 0x1p-20F;

/// A node's child: the number of another node, or a run of triangles.
namespace link {

constexpr U32 leaf_bit = 0x80000000U;

/// The link of a child with an empty box. It is a leaf, so a visit by mistake can't start a loop.
constexpr U32 unused = leaf_bit;

NANCAST_FN U32 to_leaf(U32 first, U32 count) {
    return leaf_bit | first << 2 | (count - 1);
}
NANCAST_FN bool is_leaf(U32 child) {
    return (child & leaf_bit) != 0;
}
NANCAST_FN U32 first_of(U32 leaf) {
    return (leaf & ~leaf_bit) >> 2;
}
NANCAST_FN U32 count_of(U32 leaf) {
    return (leaf & 3) + 1;
}

}  // namespace link

/// One value for each child, fetched in one load.
template <class T>
struct alignas(16) Quad {
    T of[node_width];
};

/// Not padded to a cache line: lanes at different nodes would then all read the same banks.
struct Node {
    Quad<float> planes[6];  ///< Lower then upper, for x, y and z.
    Quad<U32> children;

    NANCAST_FN void set_child(int slot, const Box& box, U32 child) {
        NANCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const int lower = 2 * axis;
            planes[lower].of[slot] = box.min[axis];
            planes[lower + 1].of[slot] = box.max[axis];
        }
        children.of[slot] = child;
    }
};

/// Stored by axis, so that the watertight test permutes the axes by where it loads from.
struct LeafTriangle {
    struct alignas(16) Axis {
        float v0, v1, v2;
        int id;
    };
    Axis axes[3];

    static NANCAST_FN LeafTriangle of(const Triangle& t) {
        return {{{t.v0.x, t.v1.x, t.v2.x, t.id},
                 {t.v0.y, t.v1.y, t.v2.y, t.id},
                 {t.v0.z, t.v1.z, t.v2.z, t.id}}};
    }

    NANCAST_FN Triangle triangle() const {
        const Axis x = axes[0], y = axes[1], z = axes[2];
        return {{x.v0, y.v0, z.v0}, {x.v1, y.v1, z.v1}, {x.v2, y.v2, z.v2}, x.id};
    }
};

/// Node 0 is the root. Faces with a non-finite vertex are not in the tree.
struct TreeView {
    const Node* nodes;
    const LeafTriangle* triangles;
    U32 triangle_count;
};

NANCAST_FN bool is_drawable(const Triangle& t) {
    return vector::is_finite(t.v0) && vector::is_finite(t.v1) && vector::is_finite(t.v2);
}

NANCAST_FN Box padded_box(const Triangle& t) {
    Box box{t.v0, t.v0};
    box.grow(t.v1);
    box.grow(t.v2);
    const float margin = box_margin * scalar::greater(vector::largest_magnitude(box.min),
                                                      vector::largest_magnitude(box.max));
    const Vec3 limit{0x1.fffffep127F, 0x1.fffffep127F, 0x1.fffffep127F};
    return {vector::greater(box.min - margin, -limit), vector::lesser(box.max + margin, limit)};
}

}  // namespace nancast
