#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "ptx/control_flow.h"
#include "ptx/emulator/executable.h"

namespace nancast::ptx {

/// Gives registers and literals their rows. Most registers live within one block, and those
/// share a few rows, which keeps a warp in the processor's nearest cache.
class RowAllocator {
public:
    explicit RowAllocator(Executable& executable) : executable_(executable) {}

    /// Slots for a function's registers, then one for each width in `extra_bits`. Sets the
    /// routine's range of rows.
    std::vector<Slot> assign(const Function& function, const ControlFlow& flow, Routine& routine,
                             const std::vector<uint32_t>& extra_bits);

    Slot literal(uint64_t value, uint32_t bits);

    /// Unused if the emulator doesn't model it.
    Slot special(uint32_t index);

private:
    Slot fresh(uint32_t bits);
    Slot borrow(uint32_t bits);

    Executable& executable_;
    std::array<std::vector<Slot>, 2> idle_;  ///< Narrow, then wide.
    std::map<std::pair<uint64_t, uint32_t>, Slot> literals_;
    std::map<uint32_t, Slot> specials_;
};

/// A .b128 register gets only 64, since the emulator runs no instruction that takes one.
inline uint32_t bits_in(Type type) {
    return type == Type::pred ? 1 : std::min(8 * size_of(type), 64U);
}

}  // namespace nancast::ptx
