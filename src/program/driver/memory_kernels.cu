// What the monitor does to a program's memory on the GPU.
#include "ptx/watch/writable_range.h"

using nancast::ptx::NewStamps;
using nancast::ptx::WritableRange;

namespace {

/// Each range starts at another block, so that the small ones don't all wait for the first.
__device__ uint64_t first_item(uint32_t range = 0) {
    return uint64_t{(blockIdx.x + range) % gridDim.x} * blockDim.x + threadIdx.x;
}

__device__ uint64_t item_stride() {
    return uint64_t{gridDim.x} * blockDim.x;
}

template <class Item>
__device__ Item& item_at(uint64_t address) {
    return *reinterpret_cast<Item*>(address);
}

/// How many of the bytes can go as `uint4`, given the union of the addresses' bits.
__device__ uint64_t bulk_of(uint64_t size, uint64_t addresses) {
    return addresses % sizeof(uint4) == 0 ? size - size % sizeof(uint4) : 0;
}

__device__ void copy_bytes(uint64_t to, uint64_t from, uint64_t size, uint64_t first) {
    const uint64_t bulk = bulk_of(size, to | from);
    for (uint64_t at = first * sizeof(uint4); at < bulk; at += item_stride() * sizeof(uint4))
        item_at<uint4>(to + at) = item_at<uint4>(from + at);
    for (uint64_t at = bulk + first; at < size; at += item_stride())
        item_at<char>(to + at) = item_at<char>(from + at);
}

__device__ void restore_word(const WritableRange& range, uint64_t at) {
    if (range.begin % 4 == 0 && at + 4 <= range.size) {
        item_at<uint32_t>(range.begin + at) = item_at<uint32_t>(range.backup + at);
        return;
    }
    for (uint64_t byte = at; byte < at + 4 && byte < range.size; ++byte)
        item_at<char>(range.begin + byte) = item_at<char>(range.backup + byte);
}

}  // namespace

/// Unlike the driver's copies, this can read the device heap.
extern "C" __global__ void copy(uint64_t to, uint64_t from, uint64_t size) {
    copy_bytes(to, from, size, first_item());
}

extern "C" __global__ void save(const WritableRange* ranges, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) {
        const WritableRange range = ranges[i];
        if (range.backup != 0) copy_bytes(range.backup, range.begin, range.size, first_item(i));
    }
}

extern "C" __global__ void restore(const WritableRange* ranges, uint32_t count, NewStamps made) {
    const auto is_new = [=](uint32_t stamp) { return stamp - made.first < made.count; };
    const uint32_t shift = made.lasting_first - made.first;
    for (uint32_t i = 0; i < count; ++i) {
        const WritableRange range = ranges[i];
        if (range.backup == 0) continue;
        const auto restore_if_new = [&](uint64_t at) {
            uint32_t& stamp = item_at<uint32_t>(range.stamps + at);
            if (!is_new(stamp)) return;
            stamp += shift;
            restore_word(range, at);
        };
        const uint64_t bulk = bulk_of(range.size, range.begin | range.backup | range.stamps);
        for (uint64_t at = 16 * first_item(i); at < bulk; at += 16 * item_stride()) {
            const uint4 stamps = item_at<uint4>(range.stamps + at);
            const int written =
                is_new(stamps.x) + is_new(stamps.y) + is_new(stamps.z) + is_new(stamps.w);
            if (written == 0) continue;
            // The host may be writing the words beside them.
            if (shift == 0 && (written == 4 || !range.is_host_visible)) {
                item_at<uint4>(range.begin + at) = item_at<uint4>(range.backup + at);
            } else {
                for (uint64_t word = at; word < at + 16; word += 4) restore_if_new(word);
            }
        }
        for (uint64_t at = bulk + 4 * first_item(i); at < range.size; at += 4 * item_stride())
            restore_if_new(at);
    }
}

/// Counts the records that are not empty, and moves as many as fit into `list`, each after its
/// thread's number.
extern "C" __global__ void collect(uint4* records, uint32_t threads, uint4* list, uint32_t capacity,
                                   uint32_t* count) {
    for (uint64_t i = first_item(); i < threads; i += item_stride()) {
        const uint4 record = records[i];
        if ((record.x | record.y | record.z | record.w) == 0) continue;
        const uint32_t slot = atomicAdd(count, 1);
        if (slot >= capacity) continue;
        list[2 * slot] = {uint32_t(i), 0, 0, 0};
        list[2 * slot + 1] = record;
        records[i] = {};
    }
}
