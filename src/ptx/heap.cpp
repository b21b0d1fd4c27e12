#include "ptx/heap.h"

#include <algorithm>
#include <bit>

#include "ptx/emulator/addresses.h"

namespace nancast::ptx {

Heap::Heap(uint64_t address, uint64_t size) {
    const uint64_t begin = aligned_up(address, least_alignment);
    const uint64_t end = (address + size) / least_alignment * least_alignment;
    if (begin < end) add_gap(begin, end - begin);
}

uint64_t Heap::allocate(uint64_t size, uint64_t alignment) {
    constexpr uint64_t too_large = 1ULL << 62;
    if (size >= too_large || !std::has_single_bit(alignment)) return 0;
    size = std::max(aligned_up(size, least_alignment), least_alignment);
    const uint64_t most_padding = std::max(alignment, least_alignment) - least_alignment;
    const std::lock_guard lock(mutex_);
    const auto best = gaps_by_size_.lower_bound({size + most_padding, 0});
    if (best == gaps_by_size_.end()) return 0;
    const auto [room, start] = *best;
    const uint64_t address = aligned_up(start, alignment);
    remove_gap(gaps_.find(start));
    add_gap(start, address - start);
    add_gap(address + size, start + room - address - size);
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
    if (size == 0) return;
    gaps_[address] = size;
    gaps_by_size_.emplace(size, address);
}

void Heap::remove_gap(Ranges::iterator gap) {
    gaps_by_size_.erase({gap->second, gap->first});
    gaps_.erase(gap);
}

}  // namespace nancast::ptx
