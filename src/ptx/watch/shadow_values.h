// Where the precision passes keep shadows, and how those follow a value that is only copied.
#pragma once

#include <bit>

#include "ptx/watch/patcher.h"

namespace nancast::ptx {

/// Registers or literals: two doubles, and a word that is 0 where there is no shadow, 1 where the
/// error is slight, and else says where the error came from.
struct ShadowOperand {
    Operand real, shadow, tag;
};

inline Operand double_literal(double value) {
    return Operand::immediate(std::bit_cast<uint64_t>(value), Type::f64);
}

/// Arithmetic of the user's code, or the mark that gives a math call's result.
bool has_shadowed_result(const Function& function, const Instruction& instruction,
                         const Context& context);

/// A load or a store that takes its values' shadows along.
bool carries_shadows(const Function& function, const Instruction& instruction,
                     const Context& context, bool has_halves);

/// Whether some instruction computes with halves, so that a word may be a pair of them.
bool uses_halves(const Module& module);

class ShadowValues {
public:
    /// Emits what the function must start with.
    explicit ShadowValues(Patcher& patcher);

    bool may_have_shadow(const Operand& operand) const { return has(operand, 0); }

    /// Fresh registers. A value that has no shadow is its own.
    ShadowOperand read(const Operand& operand, Type type);
    Operand as_double(const Operand& operand, Type type);
    void write(const Operand& reg, const Operand& shadow, const Operand& tag);

    /// Keeps an unguarded instruction that computes no shadow. What it copies takes its shadow
    /// along, and what else it writes has none.
    void keep(const Instruction& instruction);

    /// Loads a member of PrecisionMemory.
    Operand setting(size_t member, Type type);
    Operand compute(std::string_view mnemonic, Type result, std::vector<Operand> sources);
    const Operand& thread_number() const { return thread_; }

private:
    /// A register, and which of the two numbers that it may pack.
    using Part = std::pair<uint32_t, int>;
    struct Kept {
        Operand shadow, tag;
    };
    /// Two sources for a `selp`, else one.
    struct Transfer {
        Part to;
        std::vector<std::pair<Operand, int>> from;
    };
    struct Slot {
        Operand address, check;
    };

    static std::vector<Transfer> transfers_of(const Instruction& instruction);
    bool has(const Operand& operand, int half) const {
        return operand.is_reg() && kept_.contains({operand.index, half});
    }
    Kept kept(const Operand& operand, int half) const;
    void find_shadowed_parts();
    bool carries(const Instruction& instruction) const;
    int halves_in(const Instruction& access) const;
    std::pair<Operand, Operand> key_of(const Instruction& access);
    Slot slot_for(const std::pair<Operand, Operand>& key, uint32_t offset, const Operand& value,
                  Type type, int half);
    void keep_access(const Instruction& access);

    Patcher& patcher_;
    const bool has_halves_ = uses_halves(patcher_.target.module);
    std::map<Part, Kept> kept_;
    Operand thread_, block_;
};

}  // namespace nancast::ptx
