#pragma once

#include <array>
#include <cstddef>

#include "ptx/emulator.h"
#include "ptx/emulator/layout.h"
#include "ptx/semantics/texels.h"

namespace nancast::ptx {

/// One register of a whole warp. Registers of 64 bits lie in wide rows and all others in narrow
/// ones, zero-extended. Literals and special registers have rows too.
struct Slot {
    bool is_wide() const { return bits == 64; }
    bool is_used() const { return bits != 0; }

    uint32_t bits : 7 = 0;  ///< 1 for a predicate.
    uint32_t row : 24 = 0;  ///< Lies where masking the slot gives a narrow row's offset in bytes.
    uint32_t negated : 1 = 0;
};

/// An edge of the control-flow graph. When lanes have diverged, those on the edge of least rank run
/// first, so that they reconverge as early as possible.
struct Edge {
    uint32_t rank = 0;
    uint32_t target = 0;   ///< Into Executable::code.
    bool repeats = false;  ///< Goes back to a loop's head.
    /// Lanes on this edge may run their next block ahead of lanes that spin at a rank below this.
    /// It is 0 if that block has an instruction for which lanes must be together.
    uint32_t overtakes_below = 0;
};

class Warp;
struct Operation;

/// Runs an operation on the active lanes. Returns the next, or null once the warp waits or ends.
using Handler = const Operation* (*)(Warp&, const Operation&);

/// The members that arithmetic reads come first, so that they lie in one cache line.
struct alignas(64) Operation {
    Handler run = nullptr;
    Handler unmasked = nullptr;   ///< The form that writes every lane.
    std::array<Slot, 8> results;  ///< A sink is an unused slot.
    std::array<Slot, 9> sources;  ///< An address is first. A carry is last, as in `results`.
    uint8_t result_count = 0;
    uint8_t source_count = 0;
    /// Inactive lanes must keep what they have in the results. Without a guard, that matters only
    /// for an exposed register; see Routine.
    bool is_masked = false;
    uint64_t offset = 0;             ///< Added to the address, it gives the generic address.
    uint8_t access_size = 0;         ///< Bytes that a load, store or atomic touches.
    Space space = Space::generic;    ///< Where it may touch them.
    bool in_frame = false;           ///< The address is relative to the frame's parameters.
    bool has_fixed_address = false;  ///< It names no register, so all lanes have the same.
    uint32_t access = 0;             ///< Its number among the loads, stores and atomics.
    Slot guard;
    Edge taken;  ///< For brx, `taken.target` is an index into Executable::tables.
    Edge onward;
    TextureForm texture;
    Handler unguarded = nullptr;
    Handler plain = nullptr;  ///< The form without its memory order or its rounding mode.
    const Instruction* instruction = nullptr;  ///< Null for the jump or return that ends a block.
    Site site;
};

/// A count or an index for each of the two widths of row.
struct Rows {
    uint32_t narrow = 0;
    uint32_t wide = 0;
};

struct Routine {
    struct FrameAddress {
        Slot slot;
        uint32_t variable;
        uint64_t offset;
    };

    bool is_exposed(Slot slot) const {
        return slot.is_wide() ? slot.row - first_row.wide < exposed_count.wide
                              : slot.row - first_row.narrow < exposed_count.narrow;
    }

    bool is_reached = false;  ///< If not, the rest is empty.
    uint32_t entry = 0;
    Rows first_row;  ///< Of the registers that outlive a block.
    Rows row_count;
    /// The first of those are exposed: they may be read unwritten, or be written while lanes that
    /// wait elsewhere have a value in them.
    Rows exposed_count;
    std::vector<FrameAddress> frame_addresses;  ///< Slots to fill on entry.
};

/// Reads a special register for a thread.
using SpecialReader = uint32_t (*)(const Launch&, const ThreadId&);

/// Null for one that isn't modelled.
SpecialReader special_reader(std::string_view name);

/// Whether the register is a clock. Each thread's moves on by a fixed step whenever it reads it.
bool is_clock(std::string_view name);

inline constexpr std::string_view reserved_shared_special = "%reserved_smem_offset_1";

/// A kernel and the functions that it may call, decoded.
struct Executable {
    Executable(const Layout& layout, uint32_t kernel);

    uint64_t reserved_shared_address() const { return segment_address(layout.shared.size() - 1); }

    const Layout& layout;
    const Module& module = layout.module;
    uint32_t kernel;
    std::vector<Operation> code;
    std::vector<Routine> routines;  ///< By function.
    std::vector<std::vector<Edge>> tables;
    Rows row_count;
    std::vector<std::pair<Slot, uint64_t>> literals;
    std::vector<std::pair<Slot, SpecialReader>> specials;
    std::vector<Region> shared;  ///< Without data, by rising address. The first is the dynamic one.
    uint32_t access_count = 0;
    bool allocates = false;
    bool polls = false;  ///< Lanes may spin on memory, and others then overtake them.

private:
    void find_reached();
    void find_shared();
};

/// Turns each function that is reached into operations, and completes its routine.
void decode(Executable& executable);

}  // namespace nancast::ptx
