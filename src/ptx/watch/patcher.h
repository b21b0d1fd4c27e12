// What the watch passes share: rewriting a function, and writing to the element's record.
#pragma once

#include <span>

#include "ptx/definitions.h"
#include "ptx/watch/context.h"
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

    /// Likewise where `flag` is set, which is rare. ptxas is told so, and moves that code out of
    /// the way, since a watched kernel is otherwise bound by the instruction cache.
    void detour(const std::function<void()>& body);

    /// Runs what `body` emits only where a store that `may_store_output` writes global memory.
    void only_if_global(const Instruction& store, const std::function<void()>& body);

    /// Runs what `body` emits in one thread of each block.
    void only_in_first_thread(const std::function<void()>& body);

    /// `suspect` is a 32-bit register or a number.
    void record(RecordList list, const Operand& suspect);

    /// Calls what `add_function` added.
    void call(std::string_view name, std::initializer_list<Operand> arguments,
              const Operand& result = {});
    /// The addresses of this function's own.
    Operand parameter(size_t number) const;
    Operand result() const;

    /// Makes this function the one that `record` calls.
    void define_recorder(RecordList list);

    /// Records what `suspect` gives, where `flag` is set. A screen never runs `suspect`.
    void record_if_flag(RecordList list, const std::function<Operand()>& suspect);

    /// Call first. Recording then only sets a predicate, and so needs no branch; the thread's
    /// record gets a 1 when it leaves the function.
    void become_screen();
    bool is_screen() const { return tripped_.is_reg(); }

    /// As `thread_number` gives it. The register is used again by the next such call.
    Operand read_thread_number();
    /// Likewise for the number of the thread's element.
    Operand read_element_number();
    /// The address of the member of WatchMemory at that offset.
    Operand watch_memory(size_t member) const;

    Operand suspect_of(const Instruction& instruction, std::string_view operation = {});
    const Context& context_of(const Instruction& instruction) const;
    Type type_of(const Operand& reg) const { return function.registers[reg.index].type; }

    const WatchTarget& target;
    Function& function;
    const Function original;
    const ControlFlow flow{original};
    const Definitions definitions{original, flow};

    /// Free for any short sequence; the functions above may change them, but never `word`.
    Operand flag, word, spare;

private:
    Operand point_at_entry(size_t member, uint64_t size);
    void point_at_record();
    void hint(std::string_view pragma);
    void append(Instruction instruction);

    Suspects& suspects_;
    Operand index_, cursor_, limit_, tripped_;
};

using Patch = void (*)(Patcher&);

/// With an empty body, for a patch to fill.
Function& add_function(Module& module, std::string name, std::initializer_list<Type> parameters,
                       Type result = Type::none);

/// Gives each function the patches in turn, then drops all debug information, so that ptxas
/// optimises even a -G module.
Suspects patch_functions(const WatchTarget& target, std::initializer_list<Patch> patches);

/// The patch of `watch_nans`.
void patch_for_nans(Patcher& patcher);

/// "add.f32" of "add" and Type::f32.
std::string typed(std::string_view mnemonic, Type type);

inline Operand number(uint64_t value) {
    return Operand::immediate(value);
}

/// Drops the copies, jumps and labels of a -G function that do nothing. Each would cut an
/// expression in two, and so cost the watch a test.
void tidy(Function& function, const Contexts& contexts);

// ---- blame.cpp: the suspect's number in a NaN's payload, which a float and the high word of a
// double hold alike ----

/// A register or a literal, of a real type.
struct RealOperand {
    Operand operand;
    Type type;
};

/// The registers among an instruction's real sources, each once, and its NaN literals.
std::vector<RealOperand> possible_nans(const Instruction& instruction);

/// Calls `emit` for each output that the instruction has and that may be NaN or Inf. `emit` runs
/// after the instruction, and only where the value really was an output.
void for_each_output(Patcher& patcher, const Instruction& instruction,
                     const std::function<void(const RealOperand&)>& emit);

/// The payload of a 16-bit NaN is too short, and arithmetic drops it.
constexpr bool holds_blame(Type type) {
    return type == Type::f32 || type == Type::f64;
}

/// Sets `patcher.flag` if the value is NaN or Inf.
void test_for_nan_or_inf(Patcher& patcher, const RealOperand& value);

/// Sets `patcher.flag`. `values` has at least one, and all are of one type.
void test_for_nan(Patcher& patcher, std::span<const RealOperand> values);

/// Puts the lowest suspect that any of `values` carries in `patcher.word`, if one carries any.
void read_blame(Patcher& patcher, std::span<const RealOperand> values);

/// Gives a NaN the suspect in `patcher.word`, and keeps its sign.
void write_blame(Patcher& patcher, const RealOperand& nan);

/// The NaN that carries `suspect`.
Operand blamed_literal(uint64_t suspect, Type type);

// ---- chosen_blocks.cpp ----

/// Makes the code's own reads of %tid and the like right in a ChosenBlock. It must come first.
void patch_for_chosen_blocks(Patcher& patcher);

/// Likewise for the register that has a thread's number in the launch that is running.
void correct_thread_number(Patcher& patcher, const Operand& number);

// ---- swallowing.cpp ----

/// Notes the NaNs that the user's code swallows. An optimiser computes both arms of
/// `x > 0 ? fminf(sqrtf(x), 1) : 0` and then selects, so a result that may be thrown away carries
/// the suspect in a second register, and is noted only where it is really used.
class Swallowing {
public:
    /// Unless it `defers`, it notes them all at once.
    explicit Swallowing(Patcher& patcher, bool defers = true);

    /// Call for each instruction of the original, just before it is kept.
    void before(const Instruction& instruction);

private:
    bool is_deferred(const Instruction& instruction);
    bool is_surely_used(uint32_t writer, uint32_t reg);
    /// In a screen it is a predicate, which only says whether there is a suspect.
    Operand new_carrier();
    void merge(const Operand& carrier, const std::vector<Operand>& suspects);
    Operand is_some(const Operand& suspect);
    Operand suspect_in(const Operand& operand);
    Operand find_suspect(const Instruction& instruction, std::span<const RealOperand> values);
    Operand deferred_suspect(const Instruction& instruction, std::span<const RealOperand> values);
    std::vector<Operand> inherited_suspects(const Instruction& instruction);

    Patcher& patcher_;
    const Definitions& definitions_;
    const bool defers_;
    std::map<uint32_t, bool> surely_used_;
    std::map<uint32_t, Operand> carried_;  ///< By register: where its suspect, or 0, is.
};

}  // namespace nancast::ptx
