#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <utility>

namespace nancast::ptx {

/// What device code's `malloc` and `free` take from: a range of device addresses in one of a
/// launch's buffers. It never touches that memory, so an overrun can't damage it. Thread safe.
class Heap {
public:
    static constexpr uint64_t least_alignment = 16;
    /// CUDA's default for cudaLimitMallocHeapSize.
    static constexpr uint64_t default_size = 8 << 20;

    Heap(uint64_t address, uint64_t size);

    /// Gives 0 if there is no room, or if `alignment` is no power of two.
    uint64_t allocate(uint64_t size, uint64_t alignment = least_alignment);

    /// False, with nothing changed, if `address` is not that of a live allocation.
    bool release(uint64_t address);

private:
    using Ranges = std::map<uint64_t, uint64_t>;  ///< Sizes by address.

    void add_gap(uint64_t address, uint64_t size);
    void remove_gap(Ranges::iterator gap);

    std::mutex mutex_;
    Ranges allocations_;
    Ranges gaps_;
    std::set<std::pair<uint64_t, uint64_t>> gaps_by_size_;  ///< Size, then address.
};

}  // namespace nancast::ptx
