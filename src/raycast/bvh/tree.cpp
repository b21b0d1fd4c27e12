#include "raycast/bvh/tree.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <memory>
#include <tuple>

#include "base/parallel.h"
#include "raycast/bvh/sah_split.h"

namespace nancast {
namespace {

Triangle triangle_of(const Mesh& mesh, int face) {
    const U32* corner = mesh.faces[static_cast<size_t>(face)].index;
    return {mesh.positions[corner[0]], mesh.positions[corner[1]], mesh.positions[corner[2]], face};
}

std::vector<sah::Item> drawable_items(const Mesh& mesh) {
    std::vector<sah::Item> items(mesh.faces.size());
    parallel_ranges(items.size(), 16384, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            const Triangle triangle = triangle_of(mesh, static_cast<int>(i));
            items[i] = {padded_box(triangle), is_drawable(triangle) ? triangle.id : no_triangle};
        }
    });
    std::erase_if(items, [](const sah::Item& item) { return item.face == no_triangle; });
    return items;
}

class NodeWriter {
public:
    /// Room for the worst case; pages that are never written cost nothing.
    explicit NodeWriter(std::span<sah::Item> items)
        : items_(items), nodes_(new Node[items.size() / 2 + 1]) {}

    std::vector<Node> build() {
        write(0, sah::Group::of(items_), 1);
        return {nodes_.get(), nodes_.get() + node_count_};
    }

private:
    using Children = std::vector<sah::Group>;

    static bool fits_leaf(const sah::Group& group) { return group.items.size() <= max_leaf_size; }

    /// Splits the largest child until the node is full. Near the depth limit it halves by count.
    static Children children_of(const sah::Group& group, int depth) {
        const auto levels_needed = static_cast<int>(std::bit_width(group.items.size()) + 1) / 2;
        const bool must_balance = depth + levels_needed >= max_tree_depth;
        const auto urge = [&](const sah::Group& child) {
            const float size = must_balance ? float(child.items.size()) : child.box.half_area();
            return std::tuple(!fits_leaf(child), child.items.size() > 1, size > 0 ? size : 0.0F);
        };
        Children children;
        children.reserve(node_width);
        if (!group.items.empty()) children.push_back(group);
        while (children.size() < std::min<size_t>(node_width, group.items.size())) {
            sah::Group& chosen = *std::ranges::max_element(children, {}, urge);
            const auto halves =
                must_balance ? sah::split_in_half(chosen) : sah::split_by_area(chosen);
            chosen = halves.first;
            children.push_back(halves.second);
        }
        return children;
    }

    void write(U32 number, const sah::Group& group, int depth) {
        const Children children = children_of(group, depth);
        Node& node = nodes_[number] = {};
        for (int slot = 0; slot < node_width; ++slot)
            node.set_child(slot, Box::empty(), link::unused);
        int slot = 0;
        for (const sah::Group& child : children) {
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

    std::span<sah::Item> items_;
    std::unique_ptr<Node[]> nodes_;
    std::atomic<U32> node_count_ = 1;
};

}  // namespace

Tree build_tree(const Mesh& mesh) {
    std::vector<sah::Item> items = drawable_items(mesh);
    Tree tree{NodeWriter(items).build(), std::vector<LeafTriangle>(items.size())};
    parallel_ranges(items.size(), 16384, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i)
            tree.triangles[i] = LeafTriangle::of(triangle_of(mesh, items[i].face));
    });
    return tree;
}

}  // namespace nancast
