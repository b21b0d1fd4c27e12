#include "ptx/heap.h"

#include <algorithm>

#include "ptx/emulator/addresses.h"

namespace nancast::ptx {

Heap::Heap(uint64_t address, uint64_t size) {
    const uint64_t begin = aligned_up(address, alignment);
    const uint64_t end = (address + size) / alignment * alignment;
    if (begin < end) add_gap(begin, end - begin);
}

uint64_t Heap::allocate(uint64_t size) {
    const std::lock_guard lock(mutex_);
    // Every gap's size is aligned, so one that holds the size also holds it rounded up.
    const auto best = gaps_by_size_.lower_bound({size, 0});
    if (best == gaps_by_size_.end()) return 0;
    const auto [room, address] = *best;
    size = std::max(aligned_up(size, alignment), alignment);
    remove_gap(gaps_.find(address));
    if (room > size) add_gap(address + size, room - size);
    allocations_[address] = size;
    return address;
}

bool Heap::release(uint64_t address) {
    const std::lock_guard lock(mutex_);
    const auto allocation = allocations_.extract(address);
    if (!allocation) return false;
    uint64_t end = address + allocation.mapped();
    if (const auto after = gaps_.find(end); after != gaps_.end()) {
        end += after->second;
        remove_gap(after);
    }
    if (auto before = gaps_.lower_bound(address); before != gaps_.begin()) {
        --before;
        if (before->first + before->second == address) {
            address = before->first;
            remove_gap(before);
        }
    }
    add_gap(address, end - address);
    return true;
}

void Heap::add_gap(uint64_t address, uint64_t size) {
    gaps_[address] = size;
    gaps_by_size_.emplace(size, address);
}

void Heap::remove_gap(Ranges::iterator gap) {
    gaps_by_size_.erase({gap->second, gap->first});
    gaps_.erase(gap);
}

}  // namespace nancast::ptx
