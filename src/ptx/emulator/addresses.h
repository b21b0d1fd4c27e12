#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "ptx/opcode.h"

namespace nancast::ptx {

constexpr uint64_t aligned_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) / alignment * alignment;
}

/// A generic address is the address within a space plus that space's window.
constexpr uint64_t window_of(Space space) {
    return space <= Space::global ? 0 : uint64_t{static_cast<uint8_t>(space)} << 56;
}

/// What a cvta adds.
inline uint64_t window_shift(const Opcode& cvta) {
    return cvta.has(Flag::to) ? 0 - window_of(cvta.space) : window_of(cvta.space);
}

constexpr Space space_of(uint64_t generic) {
    const uint64_t tag = generic >> 56;
    const bool is_window =
        tag >= static_cast<uint64_t>(Space::local) && tag <= static_cast<uint64_t>(Space::param);
    return is_window ? static_cast<Space>(tag) : Space::global;
}

/// Each shared or constant variable and each kernel parameter has a segment to itself, so that
/// an overrun can't land in another variable.
inline constexpr uint64_t segment_size = 1 << 20;

constexpr uint64_t segment_address(size_t segment) {
    return (segment + 1) * segment_size;
}

/// Where the two stacks start in the local space, and how many bytes a thread may have in each.
inline constexpr uint64_t depot_stack = 1 << 24;
inline constexpr uint64_t parameter_stack = 1 << 30;
inline constexpr uint64_t stack_limit = 512 << 10;

inline constexpr uint64_t function_window = 0x7EULL << 56;
inline constexpr uint64_t private_heap_address = 0x7DULL << 56;

/// A range of addressable bytes. Local memory is interleaved: each word is stored for all 32 lanes
/// before the next word.
struct Region {
    bool holds(uint64_t address, uint64_t count) const {
        return address - begin < size && count <= size - (address - begin);
    }

    /// Whether it holds an access, and that is aligned.
    bool admits(uint64_t address, uint64_t count) const {
        return holds(address, count) && (address & (count - 1)) == 0;
    }

    uint64_t begin = 0;  ///< A generic address.
    uint64_t size = 0;
    std::byte* data = nullptr;
    bool writable = false;
    bool interleaved = false;
    std::string_view name;
};

}  // namespace nancast::ptx
