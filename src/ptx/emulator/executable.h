#pragma once

#include <array>
#include <cstddef>

#include "ptx/emulator.h"
#include "ptx/emulator/addresses.h"
#include "ptx/semantics/texels.h"

namespace nancast::ptx {

inline constexpr uint32_t warp_size = 32;

/// One register of a whole warp. Registers of 64 bits lie in wide rows and all others in narrow
/// ones, zero-extended. Literals and special registers have rows too.
struct Slot {
    bool is_wide() const { return bits == 64; }
    bool is_used() const { return bits != 0; }

    uint32_t row : 24 = 0;
    uint32_t bits : 7 = 0;  ///< 1 for a predicate.
    uint32_t negated : 1 = 0;
};

/// An edge of the control-flow graph. When lanes have diverged, those on the edge of least rank run
/// first, so that they reconverge as early as possible.
struct Edge {
    uint32_t rank = 0;
    uint32_t target = 0;   ///< Into Executable::code.
    bool repeats = false;  ///< Goes back to a loop's head.
};

class Warp;
struct Operation;

/// Runs an operation on the active lanes. Returns the next, or null once the warp waits or ends.
using Handler = const Operation* (*)(Warp&, const Operation&);

struct Operation {
    Handler run = nullptr;
    std::array<Slot, 8> results;  ///< A sink is an unused slot.
    std::array<Slot, 9> sources;  ///< An address is first. A carry is last, as in `results`.
    uint64_t offset = 0;          ///< Added to the address, it gives the generic address.
    Edge taken;                   ///< For brx, `taken.target` is an index into Executable::tables.
    Edge onward;
    Slot guard;
    uint8_t result_count = 0;
    uint8_t source_count = 0;
    uint8_t access_size = 0;       ///< Bytes that a load, store or atomic touches.
    Space space = Space::generic;  ///< Where it may touch them.
    bool in_frame = false;         ///< The address is relative to the frame's parameters.
    TextureForm texture;
    Handler unguarded = nullptr;
    const Instruction* instruction = nullptr;  ///< Null for the jump or return that ends a block.
    Site site;
};

/// A count or an index for each of the two widths of row.
struct Rows {
    uint32_t narrow = 0;
    uint32_t wide = 0;
};

struct Routine {
    struct Placement {
        Space space;
        bool in_frame;  ///< Then the address is relative to the frame.
        uint64_t address;
        uint64_t size;
    };

    struct FrameAddress {
        Slot slot;
        uint32_t variable;
        uint64_t offset;
    };

    uint32_t entry = 0;
    Rows first_row;  ///< Of the registers that outlive a block.
    Rows row_count;
    uint64_t depot_size = 0;
    uint64_t parameter_size = 0;
    std::vector<Placement> variables;
    std::vector<FrameAddress> frame_addresses;  ///< Slots to fill on entry.
};

/// Reads a special register for a thread.
using SpecialReader = uint32_t (*)(const Launch&, const ThreadId&);

/// Null for one that isn't modelled.
SpecialReader special_reader(std::string_view name);

/// A module, decoded.
struct Executable {
    explicit Executable(std::shared_ptr<const Module> source);

    void reset_variables();
    std::span<std::byte> storage_of(uint32_t variable);

    std::shared_ptr<const Module> owner;
    const Module& module;
    std::vector<Operation> code;
    std::vector<Routine> routines;  ///< By function.
    std::vector<std::vector<Edge>> tables;
    Rows row_count;
    std::vector<std::pair<Slot, uint64_t>> literals;
    std::vector<std::pair<Slot, SpecialReader>> specials;
    bool has_barrier = false;
    const bool cooperates = threads_cooperate(module);
    const bool allocates = module.find_function("malloc") != no_index;

    std::vector<uint64_t> addresses;              ///< By module variable, each within its space.
    std::vector<std::vector<std::byte>> storage;  ///< By module variable; empty if shared.
    std::vector<Region> globals;
    std::vector<Region> constants;  ///< By segment.
    std::vector<Region> shared;     ///< By segment, without data. The first is the dynamic one.

private:
    void lay_out_module();
    void lay_out(const Function& function, Routine& routine);
    uint64_t add_shared(const Variable& variable);
    uint64_t address_of(const Reference& reference) const;
};

/// Turns each function into operations, and completes its routine.
void decode(Executable& executable);

}  // namespace nancast::ptx
