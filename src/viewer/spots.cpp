#include "viewer/spots.h"

#include <algorithm>

namespace nancast::viewer {
namespace {

/// Pixels are close when their cells touch.
constexpr int spot_cell = 8;

void absorb(Spot& spot, const Spot& other) {
    Region& a = spot.bounds;
    const Region& b = other.bounds;
    const int right = std::max(a.x + a.width, b.x + b.width);
    const int bottom = std::max(a.y + a.height, b.y + b.height);
    a.x = std::min(a.x, b.x);
    a.y = std::min(a.y, b.y);
    a.width = right - a.x;
    a.height = bottom - a.y;
    spot.pixels += other.pixels;
}

}  // namespace

std::vector<Spot> find_spots(std::span<const U32> indices, Size size) {
    if (indices.empty()) return {};
    // Cells are numbered as their first pixels come, so a flood starts at its spot's first pixel.
    Image<int> numbers({(size.width - 1) / spot_cell + 1, (size.height - 1) / spot_cell + 1}, -1);
    std::vector<Spot> cells;
    for (const U32 index : indices) {
        const PixelPosition at{int(index % U32(size.width)), int(index / U32(size.width))};
        const Spot alone{at, {at.x, at.y, 1, 1}, 1};
        int& number = numbers.at(at.x / spot_cell, at.y / spot_cell);
        if (number >= 0) {
            absorb(cells[size_t(number)], alone);
        } else {
            number = int(cells.size());
            cells.push_back(alone);
        }
    }

    std::vector<Spot> spots;
    std::vector<PixelPosition> frontier;
    for (const Spot& seed : cells) {
        Spot spot{seed.first, seed.bounds, 0};
        frontier.push_back({seed.first.x / spot_cell, seed.first.y / spot_cell});
        while (!frontier.empty()) {
            const auto [x, y] = frontier.back();
            frontier.pop_back();
            if (!numbers.contains(x, y) || numbers.at(x, y) < 0) continue;
            absorb(spot, cells[size_t(numbers.at(x, y))]);
            numbers.at(x, y) = -1;
            for (int i = 0; i < 9; ++i) frontier.push_back({x + i % 3 - 1, y + i / 3 - 1});
        }
        if (spot.pixels > 0) spots.push_back(spot);
    }
    return spots;
}

std::vector<U32> flagged_pixels(std::span<const Pixel> pixels, U32 flags) {
    std::vector<U32> indices;
    for (size_t i = 0; i < pixels.size(); ++i) {
        if ((pixels[i].flags & flags) != 0) indices.push_back(U32(i));
    }
    return indices;
}

}  // namespace nancast::viewer
