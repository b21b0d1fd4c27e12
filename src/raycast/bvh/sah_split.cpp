// After Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies" (2007).
#include "raycast/bvh/sah_split.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "base/parallel.h"

namespace nancast::sah {
namespace {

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

}  // namespace

Group Group::of(std::span<Item> items) {
    Group group{items, Box::empty()};
    for (const Item& item : items) group.box.grow(item.box);
    return group;
}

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

}  // namespace nancast::sah
