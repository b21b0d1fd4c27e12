// The device's memory, which is host memory: every range that a kernel or a copy may touch.
#pragma once

#include <map>
#include <span>

#include "program/monitor/monitor.h"

namespace nancast::program::runtime {

inline Address address_of_pointer(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

/// The bytes of a box. One too large for a `size_t` gives SIZE_MAX, which nothing can hold.
size_t checked_size(size_t row_bytes, size_t rows, size_t slices);

struct Allocation {
    enum class Kind {
        device,
        managed,
        pinned,
        registered,
        array,
        heap,
        variable,
        managed_variable
    };

    bool is_on_host() const { return kind == Kind::pinned || kind == Kind::registered; }
    bool is_managed() const { return kind == Kind::managed || kind == Kind::managed_variable; }
    bool is_variable() const { return kind == Kind::variable || kind == Kind::managed_variable; }

    /// `start` must not lie before the allocation.
    bool holds(const void* start, size_t count) const {
        const size_t offset = address_of_pointer(start) - address_of_pointer(bytes.data());
        return offset <= bytes.size() && count <= bytes.size() - offset;
    }

    std::span<std::byte> bytes;
    Kind kind = Kind::device;
    unsigned flags = 0;  ///< Those of cudaHostAlloc.
    std::string name{};  ///< For messages.
    /// The program whose kernels reach it without being given it as a buffer.
    const ptx::Program* owner = nullptr;
};

/// Tells the monitor of each change.
class Memory {
public:
    static size_t capacity();
    /// Whether only a device's pointer can have this address, though it may be stray or freed.
    static bool is_reserved(const void* pointer);
    size_t available() const { return capacity() - used_; }

    /// Zeroed, and far from its neighbours, so that an overrun meets no other allocation. Its
    /// address is not given out again for a long time after it is freed. Null for a size of 0.
    std::byte* allocate(size_t size, Allocation::Kind kind, unsigned flags = 0);
    /// For bytes that stay another's: registered host memory, or a module's variable.
    void adopt(Allocation allocation);
    /// `start` is the first byte of an allocation.
    void release(const void* start);
    /// All but the variables.
    void release_all();

    /// The allocation that has this byte, or null.
    const Allocation* find(const void* pointer) const;
    /// The allocation that starts here, or null.
    const Allocation* starting_at(const void* pointer) const;
    bool overlaps(const void* start, size_t size) const;

    /// What a kernel of that program may touch, besides its own variables.
    std::vector<ptx::Buffer> buffers_for(const ptx::Program& program) const;

private:
    std::map<Address, Allocation> allocations_;
    Address next_offset_ = 0;
    size_t used_ = 0;
    size_t made_ = 0;
};

}  // namespace nancast::program::runtime
