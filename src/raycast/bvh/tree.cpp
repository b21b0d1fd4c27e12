// After Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies" (2007).
#include "raycast/bvh/tree.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <memory>
#include <mutex>
#include <span>
#include <tuple>

#include "base/parallel.h"

namespace nancast {
namespace {

struct Item {
    Box box;
    int face;
};

struct Group {
    std::span<Item> items;
    Box box;

    static Group of(std::span<Item> items) {
        Group group{items, Box::empty()};
        for (const Item& item : items) group.box.grow(item.box);
        return group;
    }
};

constexpr size_t bin_count = 16;

struct Bin {
    Box box = Box::empty();
    size_t count = 0;

    void merge(const Bin& other) {
        box.grow(other.box);
        count += other.count;
    }
    float cost() const { return box.half_area() * static_cast<float>(count); }
};

/// Divides a box evenly along each axis.
class Bins {
public:
    explicit Bins(const Box& box) : low_(box.min), scale_(float(bin_count) / box.extent()) {}

    /// A flat or overflowing axis gives NaN here, and so bin 0.
    size_t bin_of(const Item& item, int axis) const {
        const float center = item.box.min[axis] * 0.5F + item.box.max[axis] * 0.5F;
        const float place = (center - low_[axis]) * scale_[axis];
        return place > 0 ? static_cast<U32>(std::min(place, bin_count - 1.0F)) : 0;
    }

    void add(std::span<const Item> items) {
        for (const Item& item : items) {
            NANCAST_UNROLL
            for (int axis = 0; axis < 3; ++axis)
                bins_[axis][bin_of(item, axis)].merge({item.box, 1});
        }
    }

    void merge(const Bins& other) {
        for (int axis = 0; axis < 3; ++axis) {
            for (size_t i = 0; i < bin_count; ++i) bins_[axis][i].merge(other.bins_[axis][i]);
        }
    }

    struct Cut {
        float cost = scalar::infinity();
        int axis = -1;
        size_t first_right_bin = 0;
        Box left{}, right{};
    };

    Cut cheapest_cut() const {
        Cut best;
        for (int axis = 0; axis < 3; ++axis) {
            std::array<Bin, bin_count> from = bins_[axis];
            for (size_t i = bin_count - 1; i > 0; --i) from[i - 1].merge(from[i]);
            Bin before;
            for (size_t i = 1; i < bin_count && from[i].count > 0; ++i) {
                if (bins_[axis][i - 1].count == 0) continue;
                before.merge(bins_[axis][i - 1]);
                const float cost = before.cost() + from[i].cost();
                if (cost < best.cost) best = {cost, axis, i, before.box, from[i].box};
            }
        }
        return best;
    }

private:
    Vec3 low_, scale_;
    std::array<Bin, bin_count> bins_[3];
};

Box box_of_centers(std::span<const Item> items) {
    Box box = Box::empty();
    for (const Item& item : items) box.grow(item.box.center());
    return box;
}

Bins binned(const Group& group) {
    constexpr size_t grain = 16384;
    if (group.items.size() < 4 * grain) {
        Bins bins(box_of_centers(group.items));
        bins.add(group.items);
        return bins;
    }
    Bins total(group.box);
    std::mutex mutex;
    parallel_ranges(group.items.size(), grain, [&](size_t begin, size_t end) {
        Bins part(group.box);
        part.add(group.items.subspan(begin, end - begin));
        const std::lock_guard lock(mutex);
        total.merge(part);
    });
    return total;
}

std::pair<Group, Group> split_in_half(const Group& group) {
    const Vec3 spread = box_of_centers(group.items).extent();
    const int axis = spread.x >= std::max(spread.y, spread.z) ? 0 : spread.y >= spread.z ? 1 : 2;
    const auto middle = group.items.begin() + std::ssize(group.items) / 2;
    std::nth_element(group.items.begin(), middle, group.items.end(),
                     [axis](const Item& a, const Item& b) {
                         return std::pair(a.box.center()[axis], a.face) <
                                std::pair(b.box.center()[axis], b.face);
                     });
    return {Group::of({group.items.begin(), middle}), Group::of({middle, group.items.end()})};
}

/// Both halves have items. Where the surface area heuristic finds no cut, as among copies of one
/// triangle, this halves the count.
std::pair<Group, Group> split_by_area(const Group& group) {
    if (group.items.size() == 2) return split_in_half(group);
    const Bins bins = binned(group);
    const Bins::Cut cut = bins.cheapest_cut();
    if (cut.axis < 0) return split_in_half(group);
    const auto middle = std::partition(
        group.items.begin(), group.items.end(),
        [&](const Item& item) { return bins.bin_of(item, cut.axis) < cut.first_right_bin; });
    return {{{group.items.begin(), middle}, cut.left}, {{middle, group.items.end()}, cut.right}};
}

Triangle triangle_of(const Mesh& mesh, int face) {
    const U32* corner = mesh.faces[static_cast<size_t>(face)].index;
    return {mesh.positions[corner[0]], mesh.positions[corner[1]], mesh.positions[corner[2]], face};
}

std::vector<Item> drawable_items(const Mesh& mesh) {
    std::vector<Item> items(mesh.faces.size());
    parallel_ranges(items.size(), 16384, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            const Triangle triangle = triangle_of(mesh, static_cast<int>(i));
            items[i] = {padded_box(triangle), is_drawable(triangle) ? triangle.id : no_triangle};
        }
    });
    std::erase_if(items, [](const Item& item) { return item.face == no_triangle; });
    return items;
}

class NodeWriter {
public:
    /// Room for the worst case; pages that are never written cost nothing.
    explicit NodeWriter(std::span<Item> items)
        : items_(items), nodes_(new Node[items.size() / 2 + 1]) {}

    std::vector<Node> build() {
        write(0, Group::of(items_), 1);
        return {nodes_.get(), nodes_.get() + node_count_};
    }

private:
    using Children = std::vector<Group>;

    static bool fits_leaf(const Group& group) { return group.items.size() <= max_leaf_size; }

    /// Splits the largest child until the node is full. Near the depth limit it halves by count.
    static Children children_of(const Group& group, int depth) {
        const auto levels_needed = static_cast<int>(std::bit_width(group.items.size()) + 1) / 2;
        const bool must_balance = depth + levels_needed >= max_tree_depth;
        const auto urge = [&](const Group& child) {
            const float size = must_balance ? float(child.items.size()) : child.box.half_area();
            return std::tuple(!fits_leaf(child), child.items.size() > 1, size > 0 ? size : 0.0F);
        };
        Children children;
        children.reserve(node_width);
        if (!group.items.empty()) children.push_back(group);
        while (children.size() < std::min<size_t>(node_width, group.items.size())) {
            Group& chosen = *std::ranges::max_element(children, {}, urge);
            const auto halves = must_balance ? split_in_half(chosen) : split_by_area(chosen);
            chosen = halves.first;
            children.push_back(halves.second);
        }
        return children;
    }

    void write(U32 number, const Group& group, int depth) {
        const Children children = children_of(group, depth);
        Node& node = nodes_[number] = {};
        for (int slot = 0; slot < node_width; ++slot)
            node.set_child(slot, Box::empty(), link::unused);
        int slot = 0;
        for (const Group& child : children) {
            const auto first = static_cast<U32>(child.items.data() - items_.data());
            const auto count = static_cast<U32>(child.items.size());
            node.set_child(slot++, child.box,
                           fits_leaf(child) ? link::to_leaf(first, count) : node_count_++);
        }
        const auto descend = [&](size_t i) {
            if (!fits_leaf(children[i])) write(node.children.of[i], children[i], depth + 1);
        };
        if (group.items.size() > 2048) {
            parallel_for(children.size(), descend);
        } else {
            for (size_t i = 0; i < children.size(); ++i) descend(i);
        }
    }

    std::span<Item> items_;
    std::unique_ptr<Node[]> nodes_;
    std::atomic<U32> node_count_ = 1;
};

}  // namespace

Tree build_tree(const Mesh& mesh) {
    std::vector<Item> items = drawable_items(mesh);
    Tree tree{NodeWriter(items).build(), std::vector<LeafTriangle>(items.size())};
    parallel_ranges(items.size(), 16384, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i)
            tree.triangles[i] = LeafTriangle::of(triangle_of(mesh, items[i].face));
    });
    return tree;
}

}  // namespace nancast
