// What the monitor does to a program's memory on the GPU. In each launch, a row of blocks takes
// one range at a time.
#include "ptx/watch/writable_range.h"

using nancast::ptx::WritableRange;

namespace {

__device__ uint64_t first_item() {
    return uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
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

__device__ void copy_bytes(uint64_t to, uint64_t from, uint64_t size) {
    const uint64_t bulk = bulk_of(size, to | from);
    for (uint64_t at = first_item() * sizeof(uint4); at < bulk; at += item_stride() * sizeof(uint4))
        item_at<uint4>(to + at) = item_at<uint4>(from + at);
    for (uint64_t at = bulk + first_item(); at < size; at += item_stride())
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
    copy_bytes(to, from, size);
}

extern "C" __global__ void save(const WritableRange* ranges, uint32_t count) {
    for (uint32_t i = blockIdx.y; i < count; i += gridDim.y) {
        const WritableRange range = ranges[i];
        if (range.backup != 0) copy_bytes(range.backup, range.begin, range.size);
    }
}

extern "C" __global__ void restore(const WritableRange* ranges, uint32_t count,
                                   uint32_t first_stamp, uint32_t threads) {
    const auto is_new = [=](uint32_t stamp) { return stamp - first_stamp < threads; };
    for (uint32_t i = blockIdx.y; i < count; i += gridDim.y) {
        const WritableRange range = ranges[i];
        if (range.backup == 0) continue;
        const uint64_t bulk = bulk_of(range.size, range.begin | range.backup | range.stamps);
        for (uint64_t at = 16 * first_item(); at < bulk; at += 16 * item_stride()) {
            const uint4 stamps = item_at<uint4>(range.stamps + at);
            const bool wrote[] = {is_new(stamps.x), is_new(stamps.y), is_new(stamps.z),
                                  is_new(stamps.w)};
            if (wrote[0] && wrote[1] && wrote[2] && wrote[3]) {
                item_at<uint4>(range.begin + at) = item_at<uint4>(range.backup + at);
                continue;
            }
            // The host may be writing the words beside them.
            for (int word = 0; word < 4; ++word) {
                if (wrote[word]) restore_word(range, at + 4 * word);
            }
        }
        for (uint64_t at = bulk + 4 * first_item(); at < range.size; at += 4 * item_stride()) {
            if (is_new(item_at<uint32_t>(range.stamps + at))) restore_word(range, at);
        }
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
