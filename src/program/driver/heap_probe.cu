// This is a module of its own, since loading one that calls `malloc` sets the heap up.
#include <cstdint>

/// No call says where the device heap lies. One thread takes all of it and gives it back, and
/// reports the lowest address and the one after the highest.
extern "C" __global__ void probe_heap(uint64_t heap_size, uint64_t* bounds) {
    constexpr uint64_t smallest_piece = 4096;
    uint64_t lowest = UINT64_MAX, highest = 0;
    void* last = nullptr;
    const auto take = [&](uint64_t size) {
        void* const piece = malloc(size);
        if (piece == nullptr) return false;
        *static_cast<void**>(piece) = last;
        last = piece;
        lowest = min(lowest, reinterpret_cast<uint64_t>(piece));
        highest = max(highest, reinterpret_cast<uint64_t>(piece) + size);
        return true;
    };
    // Small pieces come from a part of their own.
    take(sizeof(void*));
    for (uint64_t size = heap_size, taken = 0; size >= smallest_piece && taken < 4096; ++taken) {
        if (!take(size)) size /= 2;
    }
    while (last != nullptr) {
        void* const piece = last;
        last = *static_cast<void**>(piece);
        free(piece);
    }
    bounds[0] = lowest;
    bounds[1] = highest;
}
