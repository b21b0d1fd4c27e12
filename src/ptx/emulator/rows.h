#pragma once

#include <algorithm>

#include "base/error.h"
#include "ptx/emulator/block_scopes.h"
#include "ptx/emulator/executable.h"
#include "ptx/semantics/numbers.h"

namespace nancast::ptx {

/// A .b128 register has a second slot for its upper half.
inline uint32_t bits_in(Type type) {
    return type == Type::pred ? 1 : std::min(8 * size_of(type), 64U);
}

/// Gives registers and literals their rows. Most registers live within one block, and those
/// share a few rows, which keeps a warp in the processor's nearest cache.
class RowAllocator {
public:
    explicit RowAllocator(Executable& executable) : executable_(executable) {}

    /// Slots for a function's registers, then one for each width in `extra_bits`. Sets the
    /// routine's ranges of rows.
    std::vector<Slot> assign(const Function& function, const ControlFlow& flow,
                             const BlockScopes& scopes, Routine& routine,
                             const std::vector<uint32_t>& extra_bits) {
        std::vector<Lifetime> lives = lifetimes(function, flow, scopes);
        std::vector<Slot> slots(lives.size());
        const Rows first = routine.first_row = executable_.row_count;
        const auto add_lasting = [&](bool exposed) {
            for (uint32_t reg = 0; reg < lives.size(); ++reg) {
                if (lives[reg].lasting && lives[reg].exposed == exposed)
                    slots[reg] = fresh(bits_in(function.registers[reg].type));
            }
            return Rows{executable_.row_count.narrow - first.narrow,
                        executable_.row_count.wide - first.wide};
        };
        for (const uint32_t bits : extra_bits) slots.push_back(fresh(bits));
        routine.exposed_count = add_lasting(true);
        routine.row_count = add_lasting(false);

        for (uint32_t i = 0; i < function.body.size(); ++i) {
            std::vector<uint32_t> named = function.body[i].registers_written();
            for (const uint32_t reg : named) {
                if (!slots[reg].is_used())
                    slots[reg] = borrow(bits_in(function.registers[reg].type));
            }
            for (const uint32_t reg : function.body[i].registers_read()) named.push_back(reg);
            for (const uint32_t reg : named) {
                if (lives[reg].lasting || lives[reg].last != i) continue;
                idle_[slots[reg].is_wide()].push_back(slots[reg]);
                lives[reg].last = no_index;
            }
        }
        return slots;
    }

    Slot literal(uint64_t value, uint32_t bits) {
        value = low_bits(value, bits);
        Slot& slot = literals_[{value, bits}];
        if (!slot.is_used()) executable_.literals.emplace_back(slot = fresh(bits), value);
        return slot;
    }

    /// Unused if the emulator doesn't model it.
    Slot special(uint32_t index) {
        Slot& slot = specials_[index];
        const std::string& name = executable_.module.specials[index];
        if (name == reserved_shared_special)
            return literal(executable_.reserved_shared_address(), 32);
        const SpecialReader reader = special_reader(name);
        if (!slot.is_used() && reader)
            executable_.specials.emplace_back(slot = fresh(is_clock(name) ? 64 : 32), reader);
        return slot;
    }

private:
    static constexpr uint32_t max_rows = 1 << 20;

    struct Lifetime {
        uint32_t stretch = no_index;  ///< The run of code, free of calls, that first names it.
        uint32_t last = 0;
        bool lasting = false;      ///< Its value outlives that run, so it can't share a row.
        uint32_t home = no_index;  ///< The block that first names it.
        /// False if it is written just once, and read only in the scope of that block.
        bool exposed = false;
    };

    static std::vector<Lifetime> lifetimes(const Function& function, const ControlFlow& flow,
                                           const BlockScopes& scopes) {
        std::vector<Lifetime> lives(function.registers.size());
        uint32_t stretch = 0;
        for (uint32_t i = 0; i < function.body.size(); ++i) {
            const Instruction& instruction = function.body[i];
            const uint32_t block = flow.block_of[i];
            if (flow.blocks[block].begin == i || instruction.op == Op::call) ++stretch;
            const auto note = [&](uint32_t reg, bool is_written) {
                Lifetime& life = lives[reg];
                const bool is_overwritten = is_written && !instruction.is_guarded();
                if (life.stretch == no_index && is_overwritten) life.stretch = stretch;
                life.lasting = life.lasting || life.stretch != stretch;
                life.last = i;
                if (life.home == no_index) {
                    life.home = block;
                    life.exposed = !is_overwritten;
                } else {
                    life.exposed = life.exposed || is_written || !scopes.includes(life.home, block);
                }
            };
            for (const uint32_t reg : instruction.registers_read()) note(reg, false);
            for (const uint32_t reg : instruction.registers_written()) note(reg, true);
        }
        return lives;
    }

    static Slot with_bits(Slot slot, uint32_t bits) {
        slot.bits = bits & 127;
        return slot;
    }

    Slot fresh(uint32_t bits) {
        uint32_t& count = bits == 64 ? executable_.row_count.wide : executable_.row_count.narrow;
        if (count == max_rows) fail("the kernel has too many registers for the emulator");
        Slot slot;
        slot.row = count++ & 0xFFFFFF;
        return with_bits(slot, bits);
    }

    Slot borrow(uint32_t bits) {
        std::vector<Slot>& idle = idle_[bits / 64];
        if (idle.empty()) return fresh(bits);
        const Slot slot = idle.back();
        idle.pop_back();
        return with_bits(slot, bits);
    }

    Executable& executable_;
    std::array<std::vector<Slot>, 2> idle_;  ///< Narrow, then wide.
    std::map<std::pair<uint64_t, uint32_t>, Slot> literals_;
    std::map<uint32_t, Slot> specials_;
};

}  // namespace nancast::ptx
