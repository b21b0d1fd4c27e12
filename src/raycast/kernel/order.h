// Which thread gets which pixel. Launches are one-dimensional, in blocks of `block_size`.
#pragma once

#include "raycast/kernel/frame.h"

namespace nancast {

enum class Order : U32 { tiled, raster, morton };

constexpr U32 block_size = 128;

/// Threads fill one cell after another, in rows.
struct Cell {
    U32 width, height;
};

NANCAST_FN constexpr Cell cell_of(Order order) {
    if (order == Order::raster) return {1, 1};
    return order == Order::tiled ? Cell{16, 8} : Cell{16, 16};
}

NANCAST_FN constexpr U32 pieces(U32 length, U32 piece) {
    return (length + piece - 1) / piece;
}

NANCAST_FN U32 block_count(Order order, const Region& region, U32 threads = block_size) {
    const Cell cell = cell_of(order);
    const U32 cells =
        pieces(U32(region.width), cell.width) * pieces(U32(region.height), cell.height);
    return pieces(cells * cell.width * cell.height, threads);
}

/// Bits 0, 2, 4 and 6, packed.
NANCAST_FN U32 even_bits(U32 bits) {
    return (bits & 1) | (bits >> 1 & 2) | (bits >> 2 & 4) | (bits >> 3 & 8);
}

/// False for a thread that has no pixel. Thread 0 has the region's first.
NANCAST_FN bool pixel_of_thread(Order order, const Region& region, U32 thread,
                                PixelPosition& pixel) {
    const Cell cell = cell_of(order);
    const U32 number = thread / (cell.width * cell.height);
    const U32 inside = thread % (cell.width * cell.height);
    const U32 columns = pieces(U32(region.width), cell.width);
    U32 x = number % columns * cell.width;
    U32 y = number / columns * cell.height;
    if (order == Order::tiled) {
        // Each warp takes 8 x 4 pixels.
        x += (inside & 7) | (inside >> 2 & 8);
        y += (inside >> 3 & 3) | (inside >> 4 & 4);
    } else if (order == Order::morton) {
        x += even_bits(inside);
        y += even_bits(inside >> 1);
    }
    pixel = {region.x + int(x), region.y + int(y)};
    return x < U32(region.width) && y < U32(region.height);
}

}  // namespace nancast
