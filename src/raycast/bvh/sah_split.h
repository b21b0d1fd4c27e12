// Cutting a run of triangles in two.
#pragma once

#include <span>
#include <utility>

#include "raycast/kernel/box.h"

namespace nancast::sah {

struct Item {
    Box box;
    int face;
};

struct Group {
    std::span<Item> items;
    Box box;

    static Group of(std::span<Item> items);
};

/// Both halves have items. Where the surface area heuristic finds no cut, as among copies of one
/// triangle, this halves the count.
std::pair<Group, Group> split_by_area(const Group& group);

std::pair<Group, Group> split_in_half(const Group& group);

}  // namespace nancast::sah
