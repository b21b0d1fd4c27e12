// What the watch passes share: rewriting a function, and writing to the element's record.
#pragma once

#include "ptx/definitions.h"
#include "ptx/watch/passes.h"

namespace nancast::ptx {

enum class RecordList { reached, noted };

/// Rebuilds one function's body, instruction by instruction.
class Patcher {
public:
    Patcher(const WatchTarget& watched, Function& patched, Suspects& suspects);

    void emit(std::string_view mnemonic, std::vector<Operand> operands, const Operand& guard = {});

    /// Appends an instruction of the original.
    void keep(const Instruction& instruction);

    Operand new_register(Type type);
    Operand new_label();
    void place(const Operand& label);

    /// Runs what `body` emits only where `condition` holds.
    void only_if(Operand condition, const std::function<void()>& body);

    /// Runs what `body` emits only where a store that `may_store_output` writes global memory.
    void only_if_global(const Instruction& store, const std::function<void()>& body);

    /// Runs what `body` emits in one thread of each block.
    void only_in_first_thread(const std::function<void()>& body);

    /// `suspect` is a 32-bit register or a number.
    void record(RecordList list, const Operand& suspect);

    Operand suspect_of(const Instruction& instruction);
    const Context& context_of(const Instruction& instruction) const;
    Type type_of(const Operand& reg) const { return function.registers[reg.index].type; }

    const WatchTarget& target;
    Function& function;
    const Function original;
    const ControlFlow flow{original};
    const Definitions definitions{original, flow};

    /// Free for any short sequence; `record` and `only_if` change them, but never `word`.
    Operand flag, word, spare;

private:
    void read_thread_number();
    Operand point_at_entry(size_t member, uint64_t size);

    Suspects& suspects_;
    Operand index_, cursor_, limit_;
};

/// Calls `patch` for each function, then drops all debug information, so that ptxas optimises even
/// a -G module.
Suspects patch_functions(const WatchTarget& target, const std::function<void(Patcher&)>& patch);

/// "add.f32" of "add" and Type::f32.
std::string typed(std::string_view mnemonic, Type type);

inline Operand number(uint64_t value) {
    return Operand::immediate(value);
}

}  // namespace nancast::ptx
