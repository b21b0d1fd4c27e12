#include "program/runtime/memory.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "program/runtime/api.h"

namespace nancast::program::runtime {
namespace {

// Allocations walk through a part of the address space that Linux leaves empty.
constexpr Address arena_start = Address{0x2000} << 32;
constexpr Address arena_size = Address{0x1000} << 32;
constexpr size_t allocation_gap = 1 << 20;

/// The gap is mapped too, though never touched. So neighbours merge into one mapping, of which
/// Linux allows a process only 65,530.
size_t mapped_size(size_t size) {
    return (size / allocation_gap + 2) * allocation_gap;
}

MemoryKind kind_for_monitor(const Allocation& allocation) {
    if (allocation.kind == Allocation::Kind::heap) return MemoryKind::heap;
    const bool is_visible = allocation.is_on_host() || allocation.is_managed();
    return is_visible ? MemoryKind::host_visible : MemoryKind::device;
}

}  // namespace

size_t checked_size(size_t row_bytes, size_t rows, size_t slices) {
    size_t size = 0;
    const bool overflows = __builtin_mul_overflow(row_bytes, rows, &size) ||
                           __builtin_mul_overflow(size, slices, &size);
    return overflows ? SIZE_MAX : size;
}

size_t Memory::capacity() {
    static const auto bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    return bytes;
}

bool Memory::is_reserved(const void* pointer) {
    return address_of_pointer(pointer) - arena_start < arena_size;
}

std::byte* Memory::allocate(size_t size, Allocation::Kind kind, unsigned flags) {
    if (size == 0) return nullptr;
    require(size <= available(), cudaErrorMemoryAllocation);
    void* start = mmap(reinterpret_cast<void*>(arena_start + next_offset_), mapped_size(size),
                       PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(start != MAP_FAILED, cudaErrorMemoryAllocation);
    next_offset_ = (next_offset_ + mapped_size(size)) % arena_size;
    used_ += size;
    auto* bytes = static_cast<std::byte*>(start);
    adopt({{bytes, size},
           kind,
           flags,
           kind == Allocation::Kind::heap ? "the heap" : fmt::format("allocation {}", ++made_)});
    return bytes;
}

void Memory::adopt(Allocation allocation) {
    const Address address = address_of_pointer(allocation.bytes.data());
    if (Monitor* monitor = emulator_monitor(); monitor && !allocation.is_variable())
        monitor->allocated(address, allocation.bytes.size(), kind_for_monitor(allocation));
    allocations_.emplace(address, std::move(allocation));
}

void Memory::release(const void* start) {
    const Address address = address_of_pointer(start);
    if (Monitor* monitor = emulator_monitor()) monitor->freed(address);
    const Allocation& allocation = allocations_.at(address);
    if (allocation.kind != Allocation::Kind::registered) {
        munmap(allocation.bytes.data(), mapped_size(allocation.bytes.size()));
        used_ -= allocation.bytes.size();
    }
    allocations_.erase(address);
}

void Memory::release_all() {
    for (auto next = allocations_.begin(); next != allocations_.end();) {
        const Allocation& allocation = next++->second;
        if (!allocation.is_variable()) release(allocation.bytes.data());
    }
}

const Allocation* Memory::find(const void* pointer) const {
    const auto after = allocations_.upper_bound(address_of_pointer(pointer));
    if (after == allocations_.begin()) return nullptr;
    const Allocation& allocation = std::prev(after)->second;
    return allocation.holds(pointer, 1) ? &allocation : nullptr;
}

const Allocation* Memory::starting_at(const void* pointer) const {
    const auto found = allocations_.find(address_of_pointer(pointer));
    return found == allocations_.end() ? nullptr : &found->second;
}

bool Memory::overlaps(const void* start, size_t size) const {
    const Address address = address_of_pointer(start);
    const auto after = allocations_.upper_bound(address);
    return find(start) != nullptr || (after != allocations_.end() && after->first - address < size);
}

std::vector<ptx::Buffer> Memory::buffers_for(const ptx::Program& program) const {
    std::vector<ptx::Buffer> buffers;
    for (const auto& [address, allocation] : allocations_) {
        if (allocation.owner == &program) continue;
        buffers.push_back(
            {allocation.bytes.data(), allocation.bytes.size(), true, allocation.name});
    }
    return buffers;
}

}  // namespace nancast::program::runtime
